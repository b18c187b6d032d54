"""The listing of a very large assembly file, against counting its words."""
from pathlib import Path

from harness import RACE_COLUMNS, Argv, Setup, output, print_heading, print_row, race, race_cells

GOOGLETEST = Path("/usr/src/googletest/googletest")


def gtest_assembly(setup: Setup, compiler: str) -> Path:
    kept = setup.data / f"gtest-all-{compiler}.s"
    if not kept.exists():
        partial = kept.with_suffix(".partial")
        output(compiler, "-O2", "-g", "-S", f"-I{GOOGLETEST}", f"-I{GOOGLETEST}/include",
               GOOGLETEST / "src" / "gtest-all.cc", "-o", partial)
        partial.rename(kept)
    return kept


def run(setup: Setup) -> None:
    print_heading("The enhanced listing of all of gtest-all.cc's assembly", "compiler", "file MB",
                  *RACE_COLUMNS)
    for compiler in ("clang++-22", "g++"):
        assembly = gtest_assembly(setup, compiler)
        count_words: Argv = ["env", "LC_ALL=C", "wc", "-w", assembly]
        ours, peer = race([setup.strata, "show", assembly], count_words)
        print_row(compiler, f"{assembly.stat().st_size / 2**20:.0f}",
                  *race_cells(ours, "wc -w", peer))
