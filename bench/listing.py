"""The listing of a very large assembly file, against counting its words."""
import corpus
from harness import RACE_COLUMNS, Argv, Setup, print_heading, print_row, race, race_cells


def run(setup: Setup) -> None:
    print_heading("The enhanced listing of all of gtest-all.cc's assembly", "compiler", "file MB",
                  *RACE_COLUMNS)
    for compiler in ("clang++-22", "g++"):
        assembly = corpus.gtest_assembly(setup, compiler)
        count_words: Argv = ["env", "LC_ALL=C", "wc", "-w", assembly]
        ours, peer = race([setup.strata, "show", assembly], count_words)
        print_row(compiler, f"{assembly.stat().st_size / 2**20:.0f}",
                  *race_cells(ours, "wc -w", peer))
