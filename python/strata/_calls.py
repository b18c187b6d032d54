"""Calls the library so that Ctrl-C works, warnings are given, and forks are safe."""
from __future__ import annotations

import _thread
import sys
import warnings

from . import _native
from ._advice import reword
from ._errors import StrataWarning

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import TypeVar

    T = TypeVar("T")

# An interrupt that no signal brought, as from _thread.interrupt_main(), does not end a wait.
POLL_SECONDS = 0.1
# Enough for a cancelled call to stop its compilers. A download can't be cancelled, and is left.
WIND_DOWN_SECONDS = 1.0


def warn(messages: Iterable[str]) -> None:
    """Gives warnings as from the line that called the package."""
    for message in dict.fromkeys(messages):
        # A note is only for the record, such as which object was read.
        if message.startswith("note: "):
            continue
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__package__") in ("strata", "strata.reports"):
            frame, level = frame.f_back, level + 1
        line, newline, quoted = message.rstrip().partition("\n")
        warnings.warn(reword(line) + newline + quoted, StrataWarning, level)


def call_briefly(function: Callable[..., T], /, **options: object) -> T:
    """Calls a function of the extension that is too quick to be worth interrupting."""
    task = _native.task_create()
    try:
        return function(task, **options)
    finally:
        warn(_native.task_warnings(task))


def call(function: Callable[..., T], /, **options: object) -> T:
    """Calls a function of the extension on another thread, so that this one can take signals."""
    if sys.is_finalizing():  # when no other thread can run
        return call_briefly(function, **options)
    task = _native.task_create()
    results: list[T] = []
    failures: list[BaseException] = []
    running = _thread.allocate_lock()

    def work() -> None:
        try:
            results.append(function(task, **options))
        except BaseException as failure:
            failures.append(failure)
        running.release()

    running.acquire()
    try:
        _thread.start_new_thread(work, ())
        while not running.acquire(timeout=POLL_SECONDS):
            pass
    except BaseException:
        _native.task_cancel(task)
        running.acquire(timeout=WIND_DOWN_SECONDS)
        raise
    warn(_native.task_warnings(task))
    if failures:
        raise failures.pop()
    return results.pop()


class Resource:
    """One of the library's objects. It is made again where a fork has left it unusable.

    A call under way has its own reference to the handle, so closing never frees what is in use.
    """

    def __init__(self, name: str, create: Callable[..., _native.Handle], /,
                 **options: object) -> None:
        self._name, self._create, self.options = name, create, options
        self._handle: _native.Handle | None = None
        self.is_closed = False

    def __reduce__(self) -> tuple[object, ...]:
        return object.__new__, (Resource,), vars(self) | {"_handle": None}

    def get(self) -> _native.Handle:
        if self.is_closed:
            raise ValueError(f"the {self._name} is closed")
        handle = self._handle
        return handle if handle and _native.is_usable(handle) else self.renew()

    def renew(self) -> _native.Handle:
        self._handle = handle = call(self._create, **self.options)
        return handle

    def close(self) -> None:
        self.is_closed = True
        self._handle = None
