"""Why loops are scalar, and what was found to vectorise them."""
from ._record import Record
from ._report import Report, count


class FunctionName(Record):
    """The function whose code a loop is in."""

    name: str
    short_name: str
    identity: str | None


class Cause(Record):
    """A reason that the code confirms, such as "aliasing" or "float-order"."""

    kind: str
    text: str


class Call(Record):
    """A call that is left in a loop, and why it was not inlined."""

    callee: str | None
    file: str | None
    line: int | None
    reason: str | None
    remark: str | None


class Insertion(Record):
    """Text, such as a pragma, to put before a place in the source."""

    file: str
    line: int
    column: int
    text: str


class Experiment(Record):
    """A change that was tried. It has `flags` if those alone make it."""

    change: str
    vectorized: bool
    outcome: str
    smallest: bool
    safety: str
    risk: str | None
    remark: str | None
    flags: list[str] | None
    compiler: str | None
    insertions: list[Insertion]
    with_flags: list[str]
    vector_bits: int
    scalable: bool
    cycles_before: float | None
    cycles_after: float | None
    timed_on: str | None
    counts_all_branches: bool


class ExplainedLoop(Record):
    """A loop of the source, in one inlined copy. The best of its experiments come first."""

    file: str | None
    line: int
    column: int | None
    function: FunctionName
    call_file: str | None
    call_line: int | None
    kind: str
    outcome: str
    vector_bits: int
    scalable: bool
    reason: str
    remark: str | None
    fallback: str | None
    untried: str | None
    causes: list[Cause]
    calls: list[Call]
    experiments: list[Experiment]


class Why(Report):
    """A function's innermost loops, explained. `notes` say what could not be done."""

    compiler: str | None
    notes: list[str]
    loops: list[ExplainedLoop]

    def _describe(self) -> str:
        vectorized = sum(loop.outcome == "vectorized" for loop in self.loops)
        return f"{vectorized} of {count(len(self.loops), 'loop')} vectorised"
