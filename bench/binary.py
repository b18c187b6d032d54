"""One function of a large binary, and the list of them all, against LLVM's tools."""
from pathlib import Path

import corpus
from harness import (LLVM, RACE_COLUMNS, Argv, Setup, output, print_heading, print_row, race,
                     race_cells)

FUNCTIONS = {"vmlinux": "tcp_sendmsg_locked", "python": "_PyEval_EvalFrameDefault"}
# These runs are so short that the median of five moves by a quarter.
ROUNDS = (None,) * 21


def strip_data_symbols(binary: Path, path: Path) -> None:
    """llvm-nm can't be told to list only functions, and half of the symbols are data."""
    symbols = map(str.split, output("nm", "--format=posix", binary).splitlines())
    names = path.with_suffix(".names")
    names.write_text("".join(f"{name}\n" for name, kind, *_ in symbols if kind in "bBdDrR"))
    output(LLVM / "llvm-objcopy", f"--strip-symbols={names}", binary, path)


def run(setup: Setup) -> None:
    print_heading("Functions of binaries", "file", "job", *RACE_COLUMNS)
    for name, function in FUNCTIONS.items():
        path = corpus.debug_file(setup, name)
        objdump: Argv = [LLVM / "llvm-objdump", "-d", "-l", f"--disassemble-symbols={function}",
                         path]
        for flags in ((), ("--no-variables",)):
            ours, peer = race([setup.strata, "show", path, function, *flags], objdump, ROUNDS)
            job = f"show `{' '.join([function, *flags])}`"
            print_row(name, job, *race_cells(ours, "llvm-objdump -d -l", peer))
    python = corpus.debug_file(setup, "python")
    path = setup.keep("python-functions", lambda kept: strip_data_symbols(python, kept))
    ours, peer = race([setup.strata, "list", path], [LLVM / "llvm-nm", "-l", "-S", path],
                      ROUNDS)
    print_row("python", "list, with positions", *race_cells(ours, "llvm-nm -l", peer))
