"""How soon a project that has just been built gives answers, with nothing in the cache."""
import statistics
import tempfile
from pathlib import Path

from harness import GOOGLETEST, Argv, Setup, duration, output, print_heading, print_row, seconds
from project import FUNCTION


def with_empty_cache(setup: Setup, *arguments: str | Path, status: int = 0) -> float:
    """The median of five runs, each of which must exit with `status`."""
    times = []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as cache:
            argv: Argv = ["env", f"STRATA_CACHE={cache}", setup.strata, *arguments]
            if status:
                argv = ["sh", "-c", f'"$@"; [ $? = {status} ]', "sh", *argv]
            times.append(seconds(argv))
    return statistics.median(times)


def measure(setup: Setup, build: str | Path, build_time: float) -> list[str]:
    times = [with_empty_cache(setup, "show", build, FUNCTION, "--built"),
             with_empty_cache(setup, "show", build, FUNCTION, "--view", "machine"),
             with_empty_cache(setup, "list", build),
             with_empty_cache(setup, "show", build, "testing::TestSuit::Rnu", status=1)]
    return [duration(build_time), *(f"{duration(t)}, {t / build_time:.2%}" for t in times)]


def run(setup: Setup) -> None:
    print_heading("googletest, just built, with an empty cache; each as a share of the build",
                  "compiler", "the build", "`show --built`", "`show --view machine`", "`list`",
                  "a mistyped name")
    for c, cxx in (("clang-22", "clang++-22"), ("gcc", "g++")):
        with tempfile.TemporaryDirectory() as build:
            output("cmake", "-S", GOOGLETEST.parent, "-B", build, "-G", "Ninja", "-Wno-dev",
                   "-DCMAKE_BUILD_TYPE=RelWithDebInfo", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                   f"-DCMAKE_C_COMPILER={c}", f"-DCMAKE_CXX_COMPILER={cxx}")
            print_row(cxx, *measure(setup, build, seconds(["ninja", "-C", build])))
