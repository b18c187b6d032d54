"""An input's functions, and the listing of one. Parts refer to each other by index."""
import builtins
from collections.abc import Sequence
from functools import cached_property
from typing import Any, overload

from ._record import Record, decoder_for
from ._report import Report, count


class Host(Record):
    """A function that has the code of another."""

    linkage_name: str
    identity: str


class Function(Record):
    """A listed function. Give it to `Input.show` to get this one, and never a namesake."""

    name: str
    short_name: str
    linkage_name: str
    file: str | None
    line: int | None
    instructions: int | None
    address: int | None
    bytes: int | None
    identity: str
    unidentified: bool
    absence: str | None
    absence_kind: str | None
    hosts: list[Host]
    inlined_into: list[Host]


class Functions(Report, Sequence[Function]):
    """A sequence of functions, which prints as a table."""

    @cached_property
    def _functions(self) -> list[Function]:
        return list(map(decoder_for(Function), self._members))

    @overload
    def __getitem__(self, index: int) -> Function: ...

    @overload
    def __getitem__(self, index: slice) -> list[Function]: ...

    def __getitem__(self, index: int | slice) -> Any:
        return self._functions[index]

    def __contains__(self, wanted: object) -> bool:
        """A string is sought among their names: full, short and the linker's."""
        return any(wanted in (each, each.name, each.short_name, each.linkage_name) for each in self)

    def __len__(self) -> int:
        return len(self._members)

    def _describe(self) -> str:
        return count(len(self), "function")


class Summary(Record):
    """What a function or a loop consists of. The three counts after the first are of SIMD."""

    instructions: int
    packed: int
    scalar: int
    infrastructure: int
    vector_bits: int
    scalable: bool
    calls: int
    stack_loads: int
    stack_stores: int
    bytes: int | None


class Section(Record):
    """A run of lines: a "function", its "cold" part, its "data", or other "text"."""

    kind: str
    name: str | None
    short_name: str | None
    linkage_name: str | None
    identity: str | None
    position: int | None
    first_line: int
    line_count: int
    summary: Summary | None
    share: float


class Token(Record):
    """A word of a line."""

    kind: str
    text: str
    simd: str | None
    family: int | None


class Access(Record):
    """The variable or member that an instruction's memory operand is."""

    kind: str
    text: str
    type: str | None
    member: str | None
    variable: str | None


class Variable(Record):
    """A variable that is in one of an instruction's registers."""

    register: str
    name: str
    read: bool
    written: bool


class Line(Record):
    """An "instruction", "label", "data", "directive", "source" line, or other "text"."""

    kind: str
    text: str
    position: int | None
    address: int | None
    bytes: builtins.bytes | None
    target: int | None
    callee: str | None
    simd: str | None
    marked: bool
    share: float
    access: Access | None
    variables: list[Variable]
    tokens: list[Token]


class Position(Record):
    """A place in the source. If its function was inlined, `caller` is the position of the call."""

    file: str | None
    line: int
    column: int
    function: str | None
    caller: int | None
    source: str | None
    source_state: str | None
    share: float


class Link(Record):
    """A token that names a label, a constant, a symbol or a value."""

    line: int
    offset: int
    definition_line: int | None
    definition_offset: int | None
    symbol: str | None


class Block(Record):
    """Lines that are entered only at the top and left only at the bottom."""

    first_line: int
    line_count: int
    loop: int | None
    successors: list[int]
    successor_kinds: list[str]
    has_unknown_successors: bool
    share: float
    hot: bool


class Loop(Record):
    """A cycle in the flow of control. `statement` is the position of its `for` or `while`."""

    kind: str | None
    role: str | None
    header: int
    first_line: int
    last_line: int
    parent: int | None
    depth: int
    innermost: bool
    position: int | None
    statement: int | None
    remainder_of: int | None
    summary: Summary | None
    spills: list[str]
    reloads: list[str]
    share: float
    cycles: float | None


class Note(Record):
    """A compiler's remark ("passed", "missed" or "analysis"), or Strata's own "note"."""

    kind: str
    text: str
    pass_name: str | None
    line: int | None
    position: int | None
    loop: int | None


class Fold(Record):
    """Lines that are not hot, and that the text leaves out."""

    first_line: int
    line_count: int
    share: float


class Listing(Report):
    """The lines of a function in one layer, with the facts about them."""

    view: str
    style: str
    syntax: str
    architecture: str | None
    abi: str | None
    sections: list[Section]
    lines: list[Line]
    positions: list[Position]
    links: list[Link]
    blocks: list[Block]
    loops: list[Loop]
    notes: list[Note]
    folds: list[Fold]

    def _describe(self) -> str:
        names = [section.short_name for section in self.sections if section.kind == "function"]
        subject = names[0] if len(names) == 1 else count(len(names), "function")
        return f"{subject}, {count(len(self._members['lines']), 'line')} of {self.view}"
