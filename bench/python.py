"""A batch of addresses through the Python package, against `strata symbolize --json`."""
import corpus
from harness import Argv, Setup, duration, print_heading, print_row, race

COUNT = 100_000
ROUNDS = 3
# The whole process is timed, with the interpreter's start and exit.
SCRIPT = """
import sys
from itertools import repeat
sys.path.insert(0, sys.argv[1])
import strata

def main(library):
    addresses = map(int, sys.stdin.buffer, repeat(16))
    for frames in strata.Symbolizer().symbolize(zip(repeat(library), addresses)):
        for frame in frames:
            frame.function, frame.line

main(sys.argv[2])
"""


def run(setup: Setup) -> None:
    print_heading(f"{COUNT:,} addresses from Python", "file", "Python", "MB",
                  "`strata symbolize --json`", "MB", "times as long")
    for name in corpus.PACKAGES:
        binary = corpus.debug_file(setup, name)
        script: Argv = ["/usr/bin/python3", "-I", "-c", SCRIPT, setup.build / "python", binary]
        ours, peer = race(script, [setup.strata, "symbolize", "--json", binary],
                          [corpus.addresses(setup, binary, COUNT, seed) for seed in range(ROUNDS)])
        print_row(name, duration(ours.seconds), f"{ours.megabytes:.0f}", duration(peer.seconds),
                  f"{peer.megabytes:.0f}", f"{ours.seconds / peer.seconds:.2f}")
