"""Addresses to frames."""
from __future__ import annotations

from . import _native
from ._calls import Resource, call, call_briefly, warn
from ._paths import absolute, as_tuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import SupportsIndex, TypeVar, overload

    from ._native import Frame
    from ._types import Path, Paths

    T = TypeVar("T")

# So few addresses, in libraries that are open, take less time than starting a thread.
BRIEF_BATCH = 64


class Symbolizer:
    """Takes addresses to functions, files and lines, with the chain of inlined calls.

    It reads each library on first use, and keeps what it has parsed. Threads may share it, a forked
    child may go on using it, and it is pickled as its options.

    debug_dirs:    folders to search for debug files before /usr/lib/debug
    demangle:      whether a frame's `function` is made readable
    arch:          the slice to read of a universal file
    quiet_misses:  warn only about files, and not about addresses that have no function
    copy_files:    read files into memory, so that they may be overwritten in place, as by `cp`
    """

    __module__ = "strata"

    def __init__(self, *, debug_dirs: Paths = (), demangle: bool = True, arch: str | None = None,
                 quiet_misses: bool = False, copy_files: bool = False) -> None:
        self._resource = Resource(
            "symbolizer", _native.symbolizer_create, demangle=demangle, arch=arch,
            debug_dirs=tuple(map(absolute, as_tuple(debug_dirs))), quiet_misses=quiet_misses,
            copy_files=copy_files)
        self._resource.get()
        self._opened: set[str | bytes] = set()

    if TYPE_CHECKING:
        @overload
        def symbolize(self, pairs: Iterable[tuple[Path, SupportsIndex]],
                      /) -> list[list[Frame]]: ...

        @overload
        def symbolize(self, library: Path, /,
                      addresses: Iterable[SupportsIndex]) -> list[list[Frame]]: ...

    def symbolize(self, requests: Iterable[tuple[Path, SupportsIndex]] | Path, /,
                  addresses: Iterable[SupportsIndex] | None = None) -> list[list[Frame]]:
        """Gives a list of frames for each address, innermost first. No list is empty.

            symbolize([(library, address), ...])
            symbolize(library, addresses)        # which may be a NumPy array or another buffer

        An address is one in the file, as nm prints it. Look a return address up one byte earlier.
        One that can't be placed gives a warning, and a frame whose function is "??".
        """
        if addresses is None and (isinstance(requests, (str, bytes))
                                  or hasattr(requests, "__fspath__")):
            raise TypeError("give pairs of a library and an address, or a library and addresses")
        batch, count, libraries = _native.requests_read(requests, addresses)
        is_brief = count <= BRIEF_BATCH and self._opened.issuperset(libraries)
        answers = self._call(_native.symbolize, is_brief, requests=batch)
        self._opened.update(libraries)
        return answers

    def native_stack(self) -> list[list[Frame]]:
        """The calling thread's stack of C functions, innermost first, as `symbolize` gives it."""
        return self._call(_native.symbolize_stack, stack=_native.stack_capture())

    def build_id(self, library: Path) -> str | None:
        """A file's build ID in hexadecimal, or None if it has none."""
        return self._call(_native.build_id_of, library=library).hex() or None

    def find_build(self, build_id: str | bytes) -> str:
        """The path of a build's debug file, for `symbolize`.

        It is sought in the debug folders, and then fetched from the servers in $DEBUGINFOD_URLS.
        """
        digits = build_id.hex() if isinstance(build_id, bytes) else build_id
        return self._call(_native.find_build, build_id=digits)

    def close(self) -> None:
        """Frees what was read, once the calls under way are over. Frames stay valid."""
        self._resource.close()

    def _call(self, function: Callable[..., T], is_brief: bool = False, /, **options: object) -> T:
        handle = self._resource.get()
        try:
            return (call_briefly if is_brief else call)(function, symbolizer=handle, **options)
        finally:
            warn(_native.symbolizer_warnings(handle))

    def __enter__(self) -> Symbolizer:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_opened": set()}

    def __repr__(self) -> str:
        state = "closed" if self._resource.is_closed else f"libraries: {len(self._opened)}"
        return f"<strata.Symbolizer, {state}>"


_own_symbolizer: Symbolizer | None = None


def native_stack() -> list[list[Frame]]:
    """The calling thread's stack of C functions, innermost first: a list of frames for each call.

    What it reads of the process's libraries is kept for the next call.
    """
    global _own_symbolizer
    _own_symbolizer = _own_symbolizer or Symbolizer(quiet_misses=True)
    return _own_symbolizer.native_stack()
