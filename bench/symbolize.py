"""addr2line against the fastest of Debian's three, on six real files."""
import statistics
import subprocess
import tempfile
from pathlib import Path

import corpus
from harness import (LLVM, RACE_COLUMNS, Argv, Setup, duration, empty_cache, output, print_heading,
                     print_row, race, race_cells, seconds)

PEERS: dict[str, str | Path] = {
    "LLVM 22": LLVM / "llvm-addr2line",
    "GNU": "addr2line",
    "elfutils": "eu-addr2line",
}
COUNTS = (1, 50, 100_000)
ROUNDS = 3


def fastest_peer(flags: Argv, stdin: Path) -> str:
    """Each gets one trial, cut off at the best time so far: some would take hours."""
    times: dict[str, float] = {}
    for name, program in PEERS.items():
        try:
            times[name] = seconds([program, *flags], stdin, min(times.values(), default=None))
        except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
            continue
    return min(times, key=lambda name: times[name])


def compare(setup: Setup, name: str, count: int, indexed: Argv, *more_flags: str) -> float:
    """Prints a row, and returns its speed-up. `indexed` runs a program with the saved indexes."""
    binary = corpus.debug_file(setup, name)
    flags: Argv = ["-a", "-f", "-i", *more_flags, "-e", binary]
    inputs = [corpus.addresses(setup, binary, count, seed) for seed in range(ROUNDS)]
    peer_name = fastest_peer(flags, inputs[0])
    ours, peer = race([setup.addr2line, *flags], [PEERS[peer_name], *flags], inputs, empty_cache)
    empty_cache()
    seconds([setup.addr2line, *flags], corpus.addresses(setup, binary, 50, ROUNDS))
    again = statistics.median(seconds([setup.addr2line, *flags], stdin) for stdin in inputs)
    with_index = statistics.median(seconds([*indexed, setup.addr2line, *flags], stdin)
                                   for stdin in inputs)
    print_row(" ".join([name, *more_flags]), f"{count:,}", *race_cells(ours, peer_name, peer),
              *(f"{duration(each)}, {peer.seconds / each:.0f}×" for each in (again, with_index)))
    return peer.seconds / ours.seconds


def run(setup: Setup) -> None:
    with tempfile.TemporaryDirectory() as cache:
        indexed: Argv = ["env", f"STRATA_CACHE={cache}"]
        output(*indexed, setup.strata, "index",
               *(corpus.debug_file(setup, name) for name in corpus.PACKAGES))
        print_heading("Addresses to source", "file", "addresses", *RACE_COLUMNS, "seen before",
                      "with an index")
        ratios = [compare(setup, name, count, indexed)
                  for name in corpus.PACKAGES for count in COUNTS]
        compare(setup, "ceph", COUNTS[-1], indexed, "-C")
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.1f}×, least {min(ratios):.1f}×.")
