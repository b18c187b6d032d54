"""llvm-symbolizer against LLVM's, on a program for macOS with a large dSYM."""
import os
import random
from pathlib import Path

from harness import LLVM, RACE_COLUMNS, Setup, output, print_heading, print_row, race, race_cells

COPIES = 500
COUNTS = (1, 50, 100_000)
ROUNDS = 3

# Everything in it is static, so one object can be linked many times over. The system's headers
# declare what it calls well enough for macOS too.
SOURCE = """\
#undef __nonnull
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_NO_SIMD
#include <stb/stb_image.h>
__attribute__((used)) static void *const entries[] = {stbi_load, stbi_loadf, stbi_info};
"""


def build_program(folder: Path) -> None:
    folder.mkdir()
    (folder / "image.c").write_text(SOURCE)
    output(LLVM / "clang", "--target=x86_64-apple-macos13", "-O2", "-g", "-w", "-c", "image.c",
           "-isystem/usr/include", f"-isystem/usr/include/{output('gcc', '-dumpmachine').strip()}",
           cwd=folder)
    objects = [f"{number}.o" for number in range(COPIES)]
    for name in objects:
        os.link(folder / "image.o", folder / name)
    output(LLVM / "ld64.lld", "-dylib", "-arch", "x86_64", "-platform_version", "macos", "13", "13",
           "-undefined", "dynamic_lookup", *objects, "-o", "program", cwd=folder)
    output(LLVM / "dsymutil", "program", cwd=folder)
    for name in objects:
        (folder / name).unlink()


def write_addresses(program: Path, count: int, seed: int, path: Path) -> None:
    sections = output(LLVM / "llvm-objdump", "-h", program).splitlines()
    size, start = (int(field, 16) for line in sections if "__text" in line
                   for field in line.split()[2:4])
    generator = random.Random(seed)
    path.write_text("".join(f"{start + generator.randrange(size):#x}\n" for _ in range(count)))


def run(setup: Setup) -> None:
    folder = setup.keep("macho", build_program)
    program = folder / "program"
    size = (folder / "program.dSYM/Contents/Resources/DWARF/program").stat().st_size
    print_heading(f"A dSYM of {size / 1e6:.0f} MB", "addresses", *RACE_COLUMNS)
    for count in COUNTS:
        inputs = [setup.keep(f"macho-{count}-{seed}.addresses",
                             lambda path: write_addresses(program, count, seed, path))
                  for seed in range(ROUNDS)]
        ours, peer = race([setup.addr2line.with_name("llvm-symbolizer"), "--obj", program],
                          [LLVM / "llvm-symbolizer", "--obj", program], inputs)
        print_row(f"{count:,}", *race_cells(ours, "LLVM 22", peer))
