"""Code compared with other code, and with rules."""
from ._record import Record
from ._report import Report, count
from .listing import Summary


class Coverage(Record):
    """How much of a binary's code has names, and how much was looked at."""

    code_bytes: int
    unnamed_bytes: int
    unidentified_bytes: int
    unexamined_bytes: int


class Place(Record):
    """A call that a loop was inlined at."""

    file: str | None
    line: int
    function: str | None


class ComparedLoop(Record):
    """One copy of a loop of the source, on one side."""

    file: str | None
    line: int | None
    function: str | None
    inlined_at: list[Place]
    kind: str
    vector_bits: int
    machine_loops: int
    elements: int | None
    cycles: float | None
    summary: Summary | None


class LoopChange(Record):
    """What became of a loop."""

    kind: str
    before: ComparedLoop | None
    after: ComparedLoop | None


class RowSide(Record):
    """A line of one side's listing."""

    index: int
    text: str
    file: str | None
    line: int | None
    notes: list[str]


class Row(Record):
    """One row of a side-by-side view. `reason` says why lines that read alike are a change."""

    kind: str
    reason: str | None
    before: RowSide | None
    after: RowSide | None


class Change(Record):
    """A function that is the "same", "changed", "removed" or "added". A target's has `rows`."""

    kind: str
    name: str | None
    short_name: str | None
    linkage_name: str | None
    before_identity: str | None
    after_identity: str | None
    changed: int
    removed: int
    added: int
    before: Summary | None
    after: Summary | None
    before_bytes: int | None
    after_bytes: int | None
    loops: list[LoopChange]
    rows: list[Row]


class Totals(Record):
    """Of the functions that changed."""

    before_bytes: int | None
    after_bytes: int | None
    loops_gained: int
    loops_lost: int
    units_compared: int | None
    units: int | None


class Diff(Report):
    """Two builds of a function, or the functions that changed. It is true if they differ."""

    same: bool
    before: str
    after: str
    functions: list[Change]
    same_count: int | None
    totals: Totals | None
    before_coverage: Coverage | None
    after_coverage: Coverage | None

    def __init__(self, text: str, colored: str, json_text: str, markdown: str) -> None:
        super().__init__(text, colored, json_text)
        self._markdown = markdown

    def markdown(self) -> str:
        """A comment for a pull request."""
        return self._markdown

    def __bool__(self) -> bool:
        return not self.same

    def _describe(self) -> str:
        changed = sum(change.kind != "same" for change in self.functions)
        return "the same" if self.same else f"{count(changed, 'function')} changed"


class IrDiffLine(Record):
    """`sign` is " ", "-" or "+", and `before` and `after` are lines of the texts that were read."""

    sign: str
    text: str
    changed: bool
    before: int | None
    after: int | None


class Hunk(Record):
    """Changes that are near each other, with the lines around them."""

    heading: str
    lines: list[IrDiffLine]


class IrDiff(Report):
    """Two programs compared, with counts of operations. It is true if they differ."""

    equal: bool
    added: int
    removed: int
    changed: int
    hunks: list[Hunk]

    def __bool__(self) -> bool:
        return not self.equal

    def _describe(self) -> str:
        return f"{self.added} added, {self.removed} removed, {self.changed} changed"


class Evidence(Record):
    """An offending line of "code", a compiler's "remark", or a "note"."""

    kind: str
    text: str
    file: str | None
    line: int | None


class Verdict(Record):
    """How one function fared under one rule. It has no name if none matches the pattern."""

    passed: bool
    pattern: str
    rule: str
    rule_line: int
    message: str
    name: str | None
    short_name: str | None
    linkage_name: str | None
    identity: str | None
    file: str | None
    line: int | None
    evidence: list[Evidence]


class Verdicts(Report):
    """How an input fared under some rules. It is true if they all hold."""

    passed: bool
    rules: int
    failed: int
    coverage: Coverage | None
    verdicts: list[Verdict]

    def __bool__(self) -> bool:
        return self.passed

    def _describe(self) -> str:
        return f"{self.failed} of {count(self.rules, 'rule')} failed"
