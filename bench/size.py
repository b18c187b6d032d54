"""Where a binary's bytes went: how long that takes, and whether nm agrees."""
import os
import sys
from pathlib import Path

import corpus
from harness import Argv, Setup, duration, output, print_heading, print_row, race

FILES = ("vmlinux", "python", "libjvm", "ceph")
AGAINST_PEERS = Path(__file__).parents[1] / "tests/fixtures/size/against_peers.py"


def time_inlined(setup: Setup, name: str) -> None:
    """Both commands walk all the debug information, and neither reads a saved index."""
    binary = corpus.debug_file(setup, name)
    inlined: Argv = [setup.strata, "size", binary, "--by", "inlined"]
    ours, index = race(inlined, [setup.strata, "index", binary], [None] * 3)
    print_row(name, duration(ours.seconds), f"{ours.megabytes:.0f}", duration(index.seconds),
              f"{index.megabytes:.0f}", f"{ours.seconds / index.seconds:.2f}")


def compare_with_nm(setup: Setup, name: str, by: str) -> tuple[str, int]:
    """How many symbols were compared, and how many differ."""
    path = f"PATH={setup.strata.parent}{os.pathsep}{os.environ['PATH']}"
    compared, *differences = output("env", path, sys.executable, AGAINST_PEERS, by,
                                    corpus.debug_file(setup, name)).splitlines()
    return compared.split()[0], len(differences)


def run(setup: Setup) -> None:
    print_heading("Sizes by inlined function", "file", "size --by inlined", "MB", "index", "its MB",
                  "ratio of times")
    for name in FILES:
        time_inlined(setup, name)
    print_heading("Sizes against nm -S", "file", "functions", "that differ", "data", "that differ")
    for name in FILES:
        print_row(name, *compare_with_nm(setup, name, "function"),
                  *compare_with_nm(setup, name, "data"))
