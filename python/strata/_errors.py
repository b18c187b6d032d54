"""An exception for each way in which the library fails."""
import errno
import os

from ._advice import reword


class Error(Exception):
    """The base of Strata's exceptions."""

    __module__ = "strata"

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(f"{message}\n{detail}".rstrip())
        self.message = message
        """One line that names the file and the cause."""
        self.detail = detail
        """Further lines, such as the nearest names or a compiler's output."""

    def __init_subclass__(cls) -> None:
        if cls.__module__ == __name__:
            cls.__module__ = "strata"


class NotFoundError(Error, LookupError):
    """There is no such function, line, type or build. `detail` has the nearest names."""


class AmbiguousError(Error, LookupError):
    """Several things match. `detail` lists them."""


class BadInputError(Error, ValueError):
    """A file or an option is malformed."""


class UnsupportedError(Error):
    """The request is sound, but Strata or the toolchain can't do it."""


class LimitError(Error):
    """Something is past a documented limit, or a compiler ran out of time."""


class FileError(Error, OSError):
    """The operating system refused."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or folder does not exist."""


class ToolError(Error):
    """A compiler or another program failed. `detail` has its output."""


class StrataWarning(UserWarning):
    """Something went wrong that a call worked around."""

    __module__ = "strata"


# By strata_status. Nobody sees the last, since only an interrupted call is cancelled.
_BY_STATUS = (Error, NotFoundError, AmbiguousError, BadInputError, UnsupportedError, LimitError,
              FileError, ToolError, None, Error)


def file_error(message: str) -> FileError:
    """The library words such a failure as "PATH: cause"."""
    is_missing = message.endswith(os.strerror(errno.ENOENT))
    return MissingFileError(message) if is_missing else FileError(message)


def from_status(status: int, message: bytes, detail: bytes | None) -> Exception:
    """The extension calls this."""
    line, rest = (text.decode(errors="backslashreplace") for text in (message, detail or b""))
    kind = _BY_STATUS[status]
    if kind is None:
        return MemoryError(line)
    if kind is FileError:
        return file_error(reword(line))
    # These two quote a compiler's output or the user's text.
    return kind(reword(line), rest if kind in (ToolError, BadInputError) else reword(rest))
