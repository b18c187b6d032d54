"""Where the bytes went: of a binary, and of a struct."""
from ._record import Record
from ._report import Report, count
from .profile import MemberCoverage


class Amounts(Record):
    """A row's numbers, on one side of a report of growth."""

    bytes: int
    memory_bytes: int | None
    inclusive_bytes: int | None
    count: int | None


class SizeRow(Record):
    """Each byte is in one row. A `remainder` has those that belong to nothing of the kind."""

    name: str
    short_name: str
    bytes: int
    memory_bytes: int | None
    inclusive_bytes: int | None
    count: int | None
    remainder: bool
    linkage_name: str | None
    identity: str | None
    section: str | None
    file: str | None
    line: int | None
    before: Amounts | None
    after: Amounts | None


class SizeTotal(Record):
    """One side of a report of growth."""

    path: str
    total: int
    memory_bytes: int
    file_bytes: int | None
    objects: int


class Sizes(Report):
    """Rows that add up to `total`, the largest first. For growth, each number is a change."""

    by: str
    measure: str
    path: str | None
    total: int
    memory_bytes: int
    file_bytes: int | None
    objects: int | None
    before: SizeTotal | None
    after: SizeTotal | None
    rows: list[SizeRow]

    def _describe(self) -> str:
        return f"{self.total:{'+' if self.before else ''}} bytes of {self.measure}, by {self.by}"


class Member(Record):
    """A "field", a "base" or the like, or a gap: a "hole" or "padding"."""

    kind: str
    name: str | None
    type: str | None
    depth: int
    offset: int | None
    size: int | None
    bit_offset: int | None
    bit_size: int | None
    flexible: bool
    share: float


class Layout(Report):
    """How a struct lies in memory."""

    name: str
    short_name: str
    keyword: str
    file: str | None
    line: int | None
    size: int
    cache_line_size: int
    cache_lines: int
    holes: int
    hole_bits: int
    padding_bits: int
    share: float | None
    member_coverage: MemberCoverage | None
    members: list[Member]

    def _describe(self) -> str:
        return f"{self.keyword} {self.short_name}, {count(self.size, 'byte')}"
