"""Building the saved index, against llvm-gsymutil."""
import json
import tempfile
from pathlib import Path

import corpus
from harness import (LLVM, RACE_COLUMNS, Argv, Setup, empty_cache, output, print_heading, print_row,
                     race, race_cells)

FILES = ("vmlinux", "ceph")


def compare_building(setup: Setup, name: str) -> None:
    binary = corpus.debug_file(setup, name)
    with tempfile.TemporaryDirectory(dir=setup.data) as folder:
        gsym = Path(folder) / "out.gsym"
        convert: Argv = [LLVM / "llvm-gsymutil", "--quiet", "--convert", binary, "-o", gsym]
        ours, peer = race([setup.strata, "index", binary], convert, [None] * 3, empty_cache)
        size = json.loads(output(setup.strata, "index", "--json", binary))["bytes"]
        print_row(name, *race_cells(ours, "llvm-gsymutil", peer), f"{size / 1e6:.0f}",
                  f"{gsym.stat().st_size / 1e6:.0f}")


def run(setup: Setup) -> None:
    print_heading("Building an index", "file", *RACE_COLUMNS, "index MB", "GSYM MB")
    for name in FILES:
        compare_building(setup, name)
