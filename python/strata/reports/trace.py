"""A log, with the source of each stack frame in it."""
import json
from functools import cached_property
from typing import Any

from ._record import Record
from ._report import Report, count
from .listing import Access


class TraceFrame(Record):
    """A function, inlined or not, and a place in its source."""

    function: str
    linkage_name: str | None
    file: str | None
    line: int
    column: int
    discriminator: int
    inlined: bool


class TraceEntry(Record):
    """One place in the code that a log refers to: its frames, innermost first, or a `problem`."""

    format: str
    library: str | None
    address: int | None
    frames: list[TraceFrame]
    problem: str | None
    ambiguous: bool
    access: Access | None
    heading: str | None
    label: str | None


class LogLine(Record):
    """A line of a log, counted from 1."""

    line: int
    text: str
    truncated: bool
    entries: list[TraceEntry]


class Trace(Report):
    """A log, which prints with the frames under its lines."""

    lines: list[LogLine]

    @property
    def entries(self) -> list[TraceEntry]:
        """Those of all the lines, in order."""
        return [entry for line in self.lines for entry in line.entries]

    @cached_property
    def _members(self) -> Any:
        return {"lines": [json.loads(line) for line in self._json.split("\n") if line]}

    def _describe(self) -> str:
        return f"{count(len(self.entries), 'place')} in {count(len(self.lines), 'line')}"
