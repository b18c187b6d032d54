"""What every benchmark shares: timing whole processes side by side, and printing tables."""
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Argv = Sequence[str | Path]

LLVM = Path("/usr/lib/llvm-22/bin")
GOOGLETEST = Path("/usr/src/googletest/googletest")
GOOGLETEST_FLAGS = ("-O2", f"-I{GOOGLETEST}", f"-I{GOOGLETEST}/include")


@dataclass(frozen=True)
class Setup:
    """What a benchmark's `run` function is given. $STRATA_CACHE starts empty for each."""

    build: Path
    data: Path  # keeps downloaded and generated inputs from one run to the next

    @property
    def strata(self) -> Path:
        return self.build / "bin" / "strata"

    @property
    def addr2line(self) -> Path:
        return self.build / "bin" / "compat" / "addr2line"

    def keep(self, name: str, make: Callable[[Path], object]) -> Path:
        """An input that `make` writes on first use. One that was cut short is made again."""
        kept = self.data / name
        if not kept.exists():
            with tempfile.TemporaryDirectory(dir=self.data) as folder:
                make(Path(folder) / name)
                (Path(folder) / name).rename(kept)
        return kept


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # peak resident memory


def output(*argv: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True, cwd=cwd).stdout


def exiting_with(argv: Argv, *statuses: int) -> Argv:
    """The same command, which succeeds only if it exits with one of these statuses."""
    cases = "|".join(map(str, statuses))
    return ["sh", "-c", f'"$@"; case $? in {cases}) ;; *) exit 2; esac', "sh", *argv]


def seconds(argv: Argv, stdin: Path | None = None, timeout: float | None = None) -> float:
    """The wall time of one run, which writes its output to a file."""
    with open(stdin or os.devnull, "rb") as source, tempfile.TemporaryFile() as sink:
        start = time.perf_counter()
        subprocess.run(argv, stdin=source, stdout=sink, stderr=subprocess.DEVNULL, check=True,
                       timeout=timeout)
        return time.perf_counter() - start


def megabytes(argv: Argv, stdin: Path | None = None) -> float:
    """Measured through time(1): a child of this process would count the interpreter's memory."""
    with tempfile.NamedTemporaryFile("r") as report:
        seconds(["/usr/bin/time", "-f", "%M", "-o", report.name, *argv], stdin)
        return int(report.read().split()[-1]) / 1024


def empty_cache() -> None:
    for entry in Path(os.environ["STRATA_CACHE"]).glob("*.strata"):
        entry.unlink()


def race(ours: Argv, peer: Argv, inputs: Sequence[Path | None] = (None,) * 5,
         prepare: Callable[[], None] = lambda: None) -> tuple[Cost, Cost]:
    """Runs the two in turn on each standard input, after a warm-up, and gives their medians."""
    prepare()
    memory = [megabytes(argv, inputs[0]) for argv in (ours, peer)]
    rounds = []
    for stdin in inputs:
        prepare()
        rounds.append((seconds(ours, stdin), seconds(peer, stdin)))
    our_time, peer_time = (statistics.median(column) for column in zip(*rounds))
    return Cost(our_time, memory[0]), Cost(peer_time, memory[1])


def duration(time_taken: float) -> str:
    return f"{time_taken:.2f} s" if time_taken >= 1 else f"{time_taken * 1e3:.1f} ms"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(title: str, *columns: str) -> None:
    """Starts a Markdown table."""
    print(f"\n### {title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|")


RACE_COLUMNS = ("Strata", "MB", "peer", "its time", "its MB", "speed-up")


def race_cells(ours: Cost, peer_name: str, peer: Cost) -> tuple[str, ...]:
    """The cells that go under RACE_COLUMNS."""
    return (duration(ours.seconds), f"{ours.megabytes:.0f}", peer_name, duration(peer.seconds),
            f"{peer.megabytes:.0f}", f"{peer.seconds / ours.seconds:.1f}×")
