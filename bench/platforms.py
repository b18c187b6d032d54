"""llvm-symbolizer against LLVM's, on large programs for macOS and Windows."""
import random
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import LLVM, RACE_COLUMNS, Setup, output, print_heading, print_row, race, race_cells

COPIES = 500
COUNTS = (1, 50, 100_000)
ROUNDS = 3

# Everything in it is static, so one object can be linked many times over. The system's headers
# declare what it calls well enough for the other platforms too.
SOURCE = """\
#undef __nonnull
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_NO_SIMD
#define STBI_NO_THREAD_LOCALS
#include <stb/stb_image.h>
__attribute__((used)) static void *const entries[] = {stbi_load, stbi_loadf, stbi_info};
"""


def link_for_macos(objects: list[str], folder: Path) -> None:
    output(LLVM / "ld64.lld", "-dylib", "-arch", "x86_64", "-platform_version", "macos", "13", "13",
           "-undefined", "dynamic_lookup", *objects, "-o", "program", cwd=folder)
    output(LLVM / "dsymutil", "program", cwd=folder)


def link_for_windows(objects: list[str], folder: Path) -> None:
    imports = output(LLVM / "llvm-nm", "--undefined-only", "--just-symbol-name", objects[0],
                     cwd=folder)
    (folder / "libc.def").write_text(f"LIBRARY libc\nEXPORTS\n{imports}")
    output(LLVM / "llvm-dlltool", "-m", "i386:x86-64", "-d", "libc.def", "-l", "libc.lib",
           cwd=folder)
    output(LLVM / "lld-link", "/dll", "/noentry", "/debug", *objects, "libc.lib", "/out:program",
           cwd=folder)


@dataclass(frozen=True)
class Platform:
    format: str  # of its debug information
    flags: tuple[str, ...]
    link: Callable[[list[str], Path], None]
    debug_file: str


PLATFORMS = (
    Platform("dSYM", ("--target=x86_64-apple-macos13",), link_for_macos,
             "program.dSYM/Contents/Resources/DWARF/program"),
    Platform("PDB", ("--target=x86_64-w64-windows-gnu", "-gcodeview"), link_for_windows,
             "program.pdb"),
)


def build_program(platform: Platform, folder: Path) -> None:
    folder.mkdir()
    (folder / "image.c").write_text(SOURCE)
    output(LLVM / "clang", *platform.flags, "-O2", "-g", "-w", "-c", "image.c", "-o", "image.o",
           "-isystem/usr/include", f"-isystem/usr/include/{output('gcc', '-dumpmachine').strip()}",
           cwd=folder)
    objects = [f"{number}.o" for number in range(COPIES)]
    for name in objects:
        shutil.copyfile(folder / "image.o", folder / name)  # lld-link would skip a second link
    platform.link(objects, folder)
    for name in objects:
        (folder / name).unlink()


def write_addresses(program: Path, count: int, seed: int, path: Path) -> None:
    sections = map(str.split, output(LLVM / "llvm-objdump", "-h", program).splitlines())
    size, start = (int(field, 16) for row in sections if row[1:2] in (["__text"], [".text"])
                   for field in row[2:4])
    generator = random.Random(seed)
    path.write_text("".join(f"{start + generator.randrange(size):#x}\n" for _ in range(count)))


def compare(setup: Setup, platform: Platform) -> None:
    folder = setup.keep(platform.format, lambda path: build_program(platform, path))
    program = folder / "program"
    size = (folder / platform.debug_file).stat().st_size
    for count in COUNTS:
        inputs = [setup.keep(f"{platform.format}-{count}-{seed}.addresses",
                             lambda path: write_addresses(program, count, seed, path))
                  for seed in range(ROUNDS)]
        if count < COUNTS[-1]:
            inputs *= 7  # these take milliseconds, and the median of three moves by half
        ours, peer = race([setup.addr2line.with_name("llvm-symbolizer"), "--obj", program],
                          [LLVM / "llvm-symbolizer", "--obj", program], inputs)
        print_row(f"{platform.format} of {size / 1e6:.0f} MB", f"{count:,}",
                  *race_cells(ours, "LLVM 22", peer))


def run(setup: Setup) -> None:
    print_heading("macOS and Windows", "file", "addresses", *RACE_COLUMNS)
    for platform in PLATFORMS:
        compare(setup, platform)
