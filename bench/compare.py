"""Finding the functions that differ between two large binaries, against the usual script."""
import corpus
from harness import LLVM, RACE_COLUMNS, Setup, print_heading, print_row, race, race_cells

FILES = ("libstdc++", "python")

# It takes the addresses out, and with them any change to a constant or to a branch's target.
SCRIPT = r"""
text() {
    "$1" -d --no-show-raw-insn --no-leading-addr "$2" |
        sed -E 's/0x[0-9a-f]+ <([^+>]*)[^>]*>/\1/; s/-?0x[0-9a-f]+\(%rip\)/(%rip)/'
}
diff <(text "$1" "$2") <(text "$1" "$2")
"""


def run(setup: Setup) -> None:
    """A file is compared with itself, so every function is read on both sides."""
    print_heading("The changed functions of two binaries", "file", *RACE_COLUMNS)
    for name in FILES:
        path = corpus.debug_file(setup, name)
        ours, peer = race([setup.strata, "diff", path, path],
                          ["bash", "-c", SCRIPT, "bash", LLVM / "llvm-objdump", path], [None] * 3)
        print_row(name, *race_cells(ours, "llvm-objdump, sed and diff", peer))
