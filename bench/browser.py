"""The page in Chromium, on a kernel's functions, a very long listing and a large graph."""
import json
import os
import statistics
from pathlib import Path

import corpus
from harness import Setup, duration, output, print_heading, print_row

WEB = Path(__file__).resolve().parent.parent / "web"
ROUNDS = 3


def run(setup: Setup) -> None:
    os.environ["STRATA"] = str(setup.strata)
    inputs = (corpus.debug_file(setup, "vmlinux"), corpus.gtest_assembly(setup, "clang++-22"))
    rounds = [json.loads(output("npm", "run", "--silent", "measure", "--", *inputs, cwd=WEB))
              for _ in range(ROUNDS)]
    functions, rows = rounds[0]["functions"], rounds[0]["rows"]
    print_heading("The page in Chromium, with an empty cache", "input", "what", "time")
    for name, what, key in [
        ("vmlinux", "from `strata open` to a list that can be used while it fills", "first"),
        ("vmlinux", f"from `strata open` to the whole list of {functions}", "list"),
        ("vmlinux", "the slowest keystroke in the filter", "keystroke"),
        ("gtest-all.s", f"from `strata open` to the listing of {rows}", "open"),
        ("gtest-all.s", "unfolding it all, and going to its last line", "scroll"),
        ("1,001 blocks", "laying out and drawing the graph", "graph"),
        ("1,001 blocks", "a frame while panning and zooming, 95th percentile", "frame"),
    ]:
        print_row(name, what, duration(statistics.median(figures[key] for figures in rounds)))
