"""One function of a large binary, and the list of them all, against LLVM's tools."""
import corpus
from harness import LLVM, RACE_COLUMNS, Argv, Setup, print_heading, print_row, race, race_cells

FUNCTIONS = {"vmlinux": "tcp_sendmsg_locked", "python": "_PyEval_EvalFrameDefault"}
# These runs are so short that the median of five moves by a quarter.
ROUNDS = (None,) * 21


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
    path = corpus.debug_file(setup, "python")
    ours, peer = race([setup.strata, "list", path], [LLVM / "llvm-nm", "-l", "-S", path],
                      ROUNDS)
    print_row("python", "list, with positions", *race_cells(ours, "llvm-nm -l", peer))
