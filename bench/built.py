"""How soon a project that has just been built gives answers, with nothing in the cache."""
import statistics
import tempfile
from pathlib import Path

import corpus
from harness import Argv, Setup, duration, exiting_with, print_heading, print_row, seconds


def with_empty_cache(setup: Setup, *arguments: str | Path, status: int = 0) -> float:
    """The median of five runs, each of which must exit with `status`."""
    times = []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as cache:
            argv: Argv = ["env", f"STRATA_CACHE={cache}", setup.strata, *arguments]
            times.append(seconds(exiting_with(argv, status) if status else argv))
    return statistics.median(times)


def measure(setup: Setup, build: str | Path, build_time: float) -> list[str]:
    function = corpus.GOOGLETEST_FUNCTION
    times = [with_empty_cache(setup, "show", build, function, "--built"),
             with_empty_cache(setup, "show", build, function, "--view", "machine"),
             with_empty_cache(setup, "list", build),
             with_empty_cache(setup, "show", build, "testing::TestSuit::Rnu", status=1)]
    return [duration(build_time), *(f"{duration(t)}, {t / build_time:.2%}" for t in times)]


def run(setup: Setup) -> None:
    print_heading("googletest, just built, with an empty cache; each as a share of the build",
                  "compiler", "the build", "`show --built`", "`show --view machine`", "`list`",
                  "a mistyped name")
    for c, cxx in corpus.COMPILERS:
        with tempfile.TemporaryDirectory() as build:
            corpus.configure_googletest(build, c, cxx)
            print_row(cxx, *measure(setup, build, seconds(["ninja", "-C", build])))
