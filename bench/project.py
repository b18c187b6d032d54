"""What Strata adds to a compiler's time, and what its cache saves, on gtest-all.cc."""
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import corpus
from harness import (GOOGLETEST, GOOGLETEST_FLAGS, Argv, Setup, duration, print_heading, print_row,
                     seconds)

UNIT = GOOGLETEST / "src/gtest-all.cc"


def first_show(argv: Argv) -> tuple[float, float, float]:
    """Wall time, and the CPU time of the process itself and of the compilers that it ran."""
    start = time.perf_counter()
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL) as process:
        # Only /proc tells the two apart, and only until the process is reaped.
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        wall = time.perf_counter() - start
        fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, argv)
    user, system, child_user, child_system = (int(ticks) / os.sysconf("SC_CLK_TCK")
                                              for ticks in fields[11:15])
    return wall, user + system, child_user + child_system


def run(setup: Setup) -> None:
    print_heading("One function of googletest, whose unit is gtest-all.cc", "compiler",
                  "its `-O2 -g -S`", "first `show`", "own CPU time", "of the compiler's",
                  "cached `show`", "of the compile", "with `--no-variables`")
    for c, cxx in corpus.COMPILERS:
        with tempfile.TemporaryDirectory() as build:
            corpus.configure_googletest(build, c, cxx)
            compile_time = seconds([cxx, *GOOGLETEST_FLAGS, "-g", "-S", UNIT, "-o", "-"])
            show: Argv = [setup.strata, "show", build, corpus.GOOGLETEST_FUNCTION]
            wall, own, children = first_show(show)
            cached = statistics.median(seconds(show) for _ in range(9))
            unnamed: Argv = [*show, "--no-variables"]
            seconds(unnamed)  # fills the cache, if the compiler is run differently for it
            cached_unnamed = statistics.median(seconds(unnamed) for _ in range(9))
        print_row(cxx, duration(compile_time), duration(wall), duration(own),
                  f"{own / children:.1%}", duration(cached), f"{cached / compile_time:.2%}",
                  duration(cached_unnamed))
