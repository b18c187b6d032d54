"""Arguments that name files."""
from __future__ import annotations

import os

from ._errors import file_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ._types import Path, Paths, Text


def absolute(path: Path) -> str:
    """The same file after a change of folder. Unlike abspath, it keeps `..` after a link."""
    name = os.fsdecode(path)
    if not name or os.path.isabs(name):
        return name
    return os.getcwd() if name == "." else os.path.join(os.getcwd(), name)


def as_tuple(paths: Paths) -> tuple[Path, ...]:
    each: Iterable[Path] = [paths] if isinstance(paths, (str, bytes, os.PathLike)) else paths
    return tuple(each)


def read_text(source: Text, name: str) -> tuple[str, bytes]:
    """The name and content of a text, or of a file. A string is a path if it is one word or exists.
    """
    if isinstance(source, bytes):
        return name, source
    if isinstance(source, str) and source.split() != [source] and not os.path.isfile(source):
        return name, source.encode(errors="surrogateescape")
    if not isinstance(source, (str, os.PathLike)):
        raise TypeError(f"expected text or a path, not {type(source).__name__}")
    try:
        with open(source, "rb") as file:
            return os.fsdecode(source), file.read()
    except OSError as error:
        raise file_error(f"{os.fsdecode(source)}: {error.strerror}") from None
