"""strata trace against LLVM's asan_symbolize, and our llvm-symbolizer against LLVM's."""
import corpus
from harness import LLVM, RACE_COLUMNS, Setup, print_heading, print_row, race, race_cells

FILES = ("python", "libstdc++")
FRAMES = 10_000
FRAMES_IN_A_STACK = 20


def run(setup: Setup) -> None:
    print_heading(f"{FRAMES:,} frames, with no index", "program", "file", *RACE_COLUMNS)
    for name in FILES:
        binary = corpus.debug_file(setup, name)
        words = corpus.addresses(setup, binary, FRAMES, 0).read_text().split()
        addresses = [int(word, 16) for word in words]

        log = setup.data / f"{name}.sanitizer-log"
        log.write_text("".join(f"    #{i % FRAMES_IN_A_STACK} {a:#x}  ({binary}+{a:#x})\n"
                               for i, a in enumerate(addresses)))
        script = ["env", f"ASAN_SYMBOLIZER_PATH={LLVM}/llvm-symbolizer", "asan_symbolize-22", "-d"]
        ours, peer = race([setup.strata, "trace"], script, [log] * 3)
        print_row("strata trace", name, *race_cells(ours, "asan_symbolize", peer))

        requests = setup.data / f"{name}.requests"
        requests.write_text("".join(f'CODE "{binary}" {a:#x}\n' for a in addresses))
        ours, peer = race([setup.addr2line.with_name("llvm-symbolizer")],
                          [LLVM / "llvm-symbolizer"], [requests] * 3)
        print_row("llvm-symbolizer", name, *race_cells(ours, "LLVM 22", peer))
