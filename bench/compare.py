"""Finding the functions that differ between two large binaries, against the usual script."""
import tempfile
from pathlib import Path

import corpus
from harness import (LLVM, RACE_COLUMNS, Setup, exiting_with, output, print_heading, print_row,
                     race, race_cells)

FILES = ("libstdc++", "python")

# It takes the addresses out, and with them any change to a constant or to a branch's target.
SCRIPT = r"""
text() {
    "$1" -d --no-show-raw-insn --no-leading-addr "$2" |
        sed -E 's/0x[0-9a-f]+ <([^+>]*)[^>]*>/\1/; s/-?0x[0-9a-f]+\(%rip\)/(%rip)/'
}
diff <(text "$1" "$2") <(text "$1" "$3") || true
"""


def link(archive: Path, first: int, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        output("ar", "x", archive, cwd=Path(folder))
        members = sorted(Path(folder).iterdir())
        output("gcc", "-shared", "-fno-lto", *members[first:], *members[:first], "-o", path)


def relinked(setup: Setup, first: int) -> Path:
    archive = corpus.debug_file(setup, "libpython.a")
    return setup.keep(f"libpython-{first}.so", lambda path: link(archive, first, path))


def run(setup: Setup) -> None:
    """Each file against itself, and a library against a link that has its first object
    last, in which every address differs."""
    print_heading("The changed functions of two binaries", "file", *RACE_COLUMNS)
    pairs = {name: [corpus.debug_file(setup, name)] * 2 for name in FILES}
    pairs["libpython, relinked"] = [relinked(setup, 0), relinked(setup, 1)]
    for name, paths in pairs.items():
        ours, peer = race(exiting_with([setup.strata, "diff", *paths], 0, 1),
                          ["bash", "-c", SCRIPT, "bash", LLVM / "llvm-objdump", *paths], [None] * 3)
        print_row(name, *race_cells(ours, "llvm-objdump, sed and diff", peer))
