"""Reading and printing IR against opt and mlir-opt, how the diff scales, and a long pass log."""
import json
import math
import random
import subprocess
from pathlib import Path

from harness import (GOOGLETEST, GOOGLETEST_FLAGS, LLVM, RACE_COLUMNS, Argv, Setup, duration,
                     exiting_with, megabytes, output, print_heading, print_row, race, race_cells,
                     seconds)

CLANG: Argv = [LLVM / "clang++", *GOOGLETEST_FLAGS]
OPERATIONS = 500_000
LOG_BYTES = 200_000_000


def gtest_ir(setup: Setup) -> Path:
    return setup.keep("gtest-all.ll", lambda path: output(
        *CLANG, "-g", "-S", "-emit-llvm", GOOGLETEST / "src/gtest-all.cc", "-o", path))


def write_log(path: Path) -> None:
    """One unit's log, repeated as a build of several would give it. LLVM takes minutes to write
    that much about one large unit."""
    # LLVM writes a few bytes at a time, which a file takes faster than a pipe.
    with open(path, "wb") as log:
        subprocess.run([*CLANG, "-c", GOOGLETEST / "src/gtest-port.cc", "-o", "/dev/null",
                        "-mllvm", "-print-after-all"], stderr=log, check=True)
    text = path.read_bytes()
    path.write_bytes(text * math.ceil(LOG_BYTES / len(text)))


def generic_text(count: int, edited: bool) -> str:
    """One block of operations. In the edited one, one in a hundred is changed or has a new one
    before it, which renumbers all that follow."""
    choice, edit = random.Random(1), random.Random(2)
    tensor = "tensor<4x8xf32>"
    lines = ['"builtin.module"() ({', f'  %0 = "bench.input"() : () -> {tensor}']
    values = [0]

    def add(name: str, left: int, right: int, axis: int) -> int:
        number = len(lines) - 1
        lines.append(f'  %{number} = "bench.{name}"(%{left}, %{right}) {{axis = {axis} : i64}} : '
                     f"({tensor}, {tensor}) -> {tensor}")
        return number

    for _ in range(count - 1):
        name, axis = choice.choice(("add", "mul", "sub", "max")), choice.randrange(4)
        left, right = values[-1], choice.choice(values[-50:])
        roll = edit.randrange(200) if edited else None
        if roll == 0:
            add("copy", left, left, 0)
        values.append(add("div" if roll == 1 else name, left, right, axis))
    return "\n".join([*lines, "}) : () -> ()\n"])


def generic_mlir(setup: Setup, count: int, edited: bool) -> Path:
    return setup.keep(f"generic-{count}{'-edited' if edited else ''}.mlir",
                      lambda path: path.write_text(generic_text(count, edited)))


def compare_printing(setup: Setup) -> None:
    print_heading("Reading and printing IR", "input", *RACE_COLUMNS)
    peers: list[tuple[str, Path, Argv]] = [
        ("gtest-all.cc's LLVM IR", gtest_ir(setup), [LLVM / "opt", "-S", "--disable-verify"]),
        (f"{OPERATIONS:,} generic MLIR operations", generic_mlir(setup, OPERATIONS, False),
         [LLVM / "mlir-opt", "--allow-unregistered-dialect"]),
    ]
    for title, path, peer in peers:
        ours, theirs = race([setup.strata, "ir", "print", path], [*peer, path], [None] * 3)
        print_row(f"{title} ({path.stat().st_size / 1e6:.0f} MB)",
                  *race_cells(ours, Path(peer[0]).name, theirs))


def scale_diff(setup: Setup) -> None:
    print_heading("The structural diff, with one operation in a hundred edited", "operations",
                  "differences", "time", "times the first")
    times: list[float] = []
    for count in (OPERATIONS // 10, OPERATIONS):
        sides = [generic_mlir(setup, count, edited) for edited in (False, True)]
        argv = exiting_with([setup.strata, "ir", "diff", "--json", *sides], 1)
        found = json.loads(output(*argv))
        times.append(min(seconds(argv) for _ in range(5)))
        print_row(f"{count:,}", f"{found['added'] + found['removed'] + found['changed']:,}",
                  duration(times[-1]), f"{times[-1] / times[0]:.1f}")


def summarize_log(setup: Setup) -> None:
    print_heading("Summarising a pass log", "log MB", "steps", "changes", "time", "MB")
    log = setup.keep("gtest-port.log", write_log)
    argv: Argv = [setup.strata, "ir", "passes", "--json", log]
    found = json.loads(output(*argv))
    print_row(f"{log.stat().st_size / 1e6:.0f}", f"{found['steps']:,}",
              f"{len(found['changes']):,}", duration(seconds(argv)), f"{megabytes(argv):.0f}")


def run(setup: Setup) -> None:
    compare_printing(setup)
    scale_diff(setup)
    summarize_log(setup)
