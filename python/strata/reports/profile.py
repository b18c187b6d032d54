"""Where a program spent its time. A share is a percentage, and lists have the hottest first."""
from ._record import Record
from ._report import Report, count
from .listing import Summary


class Event(Record):
    """What was counted. `weight` is the sum of the samples' periods."""

    name: str
    samples: int
    weight: int


class HotModule(Record):
    """A program, a library or the kernel. `path` has the code that ran, for `strata.open`."""

    name: str
    path: str | None
    rebuilt: bool
    samples: int
    share: float


class HotFunction(Record):
    """`module` is an index of the profile's modules. `Input.show` takes one of these."""

    name: str
    short_name: str
    share: float
    own_share: float
    total_share: float | None
    samples: int
    linkage_name: str | None
    identity: str | None
    module: int
    address: int | None
    file: str | None
    line: int | None
    host: str | None
    host_identity: str | None
    host_count: int | None
    shared_with: str | None
    shared_count: int | None


class HotLine(Record):
    """A line of source, with the samples of its own instructions."""

    file: str | None
    line: int | None
    function: str
    inlined: bool
    share: float
    samples: int
    source: str | None
    source_state: str | None


class HotLoop(Record):
    """A loop. Its `share` includes the loops inside it, and its `own_share` does not."""

    file: str | None
    line: int | None
    function: str
    kind: str
    role: str | None
    share: float
    own_share: float
    linkage_name: str | None
    identity: str | None
    module: int
    address: int | None
    inlined: str | None
    library: str | None
    source_state: str | None
    summary: Summary | None
    remark: str | None
    remark_kind: str | None


class HotMember(Record):
    """A member of a struct, and its hottest instruction."""

    type: str
    member: str | None
    offset: int
    share: float
    write_share: float
    function: str
    linkage_name: str | None
    identity: str | None
    module: int
    address: int | None


class MemberCoverage(Record):
    """What became of the samples when they were given to members."""

    precise: bool
    examined_share: float
    named_share: float
    unplaced_share: float


class Profile(Report):
    """A recording of perf. `why` is the command that explains its hottest scalar loop."""

    event: str
    samples: int
    why: str | None
    events: list[Event]
    modules: list[HotModule]
    functions: list[HotFunction]
    inlined: list[HotFunction]
    lines: list[HotLine]
    loops: list[HotLoop]
    members: list[HotMember]
    member_coverage: MemberCoverage | None

    def __init__(self, text: str, colored: str, json_text: str, folded: str) -> None:
        super().__init__(text, colored, json_text)
        self._folded = folded

    def folded(self) -> str:
        """A line for each stack, as flame-graph tools take them."""
        return self._folded

    def _describe(self) -> str:
        return f"{count(self.samples, 'sample')} of {self.event}"


class Recording(Record):
    """One of two that are compared."""

    path: str
    event: str
    samples: int


class Cost(Record):
    """What a function or a loop took in one recording."""

    weight: int
    share: float
    file: str | None
    line: int | None
    linkage_name: str | None
    identity: str | None
    module: str | None
    inlined: str | None
    kind: str | None


class CostChange(Record):
    """`trend` is "less", "more", "noise" or "unknown". A change of up to `noise` may be chance."""

    name: str | None
    short_name: str | None
    trend: str
    change: int
    noise: int
    before: Cost | None
    after: Cost | None
    note: str | None


class ProfileDiff(Report):
    """Two recordings compared, the largest changes first. `unit` is "ns" or "events"."""

    unit: str
    before: Recording
    after: Recording
    total: CostChange
    functions: list[CostChange]
    loops: list[CostChange]

    def _describe(self) -> str:
        return f"{self.total.change:+} {self.unit}, {self.total.trend}"
