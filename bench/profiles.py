"""`strata hot` against `perf report`, on 100,000 samples of Debian's debug build of Python."""
import json
import os
import statistics
import subprocess
from collections import Counter
from pathlib import Path

import corpus
from harness import Argv, Setup, duration, megabytes, output, print_heading, print_row, seconds

SAMPLES = 100_000
PERIOD_NS = 100_000

# A bit of everything that an interpreter does, until enough of the processor's time has passed.
WORKLOAD = f"""
import collections, re, time
words = [f"word{{i * 7919 % 1009}}" for i in range(2000)]
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
while time.process_time() < {SAMPLES * PERIOD_NS / 1e9}:
    fib(16)
    counts = collections.Counter(sorted(words, key=str.upper))
    re.sub("[0-9]+", lambda match: str(int(match[0]) ** 9), " ".join(counts))
    sum(x * 0.5 for x in range(3000))
    compile(repr(dict(counts)), "counts", "eval")
"""


def recording(setup: Setup) -> Path:
    return setup.keep("python.perf.data", lambda path: output(
        "perf", "record", "--quiet", "--event", "cpu-clock", "--count", str(PERIOD_NS), "--output",
        path, corpus.debug_file(setup, "python"), "-c", WORKLOAD))


def largest_difference(setup: Setup, profile: Path) -> tuple[int, float]:
    """How many functions perf report names in Python itself, and how far off our worst share is."""
    report = json.loads(output(setup.strata, "hot", "--json", profile))
    ours: Counter[str] = Counter()
    for function in report["functions"]:
        if function["module"] == 0:
            ours[function["name"]] += function["samples"]

    theirs: Counter[str] = Counter()
    table = subprocess.run(["perf", "report", "--stdio", "--quiet", "--input", profile, "--fields",
                            "sample,dso,sym"], capture_output=True, text=True, check=True).stdout
    for row in map(str.split, table.splitlines()):
        if row and row[1] == "python" and not row[3].startswith("0x"):
            theirs[row[3]] += int(row[0])
    worst = max(abs(ours[name] - count) for name, count in theirs.items())
    return len(theirs), 100 * worst / report["samples"]


def run(setup: Setup) -> None:
    profile = recording(setup)
    hot: Argv = [setup.strata, "hot", profile]
    memory = megabytes(hot)
    ours = statistics.median(seconds(hot) for _ in range(5))
    functions, difference = largest_difference(setup, profile)
    # It takes minutes, so it runs once. perf finds lines with the first addr2line on PATH.
    peer = seconds(["env", f"PATH=/usr/bin:{os.environ['PATH']}", "perf", "report", "--stdio",
                    "--sort", "srcline", "--input", profile])

    print_heading("A profile of python3.11d, by function, line and loop", "samples", "Strata", "MB",
                  "perf report --sort srcline", "speed-up", "functions compared",
                  "largest difference in share")
    print_row(json.loads(output(*hot, "--json", "--top", "1"))["samples"], duration(ours),
              f"{memory:.0f}", duration(peer), f"{peer / ours:.0f}×", functions,
              f"{difference:.3f} point")
