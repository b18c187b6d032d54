"""Inputs of any size. The code is written as assembly, since a compiler would take many minutes."""
import json
import random
from collections.abc import Iterator
from pathlib import Path

from harness import Setup, output

UNITS_IN_A_LIBRARY = 1000
LINES_IN_A_PIECE = 25
PIECES_IN_A_SWITCH = 10
FUNCTIONS_IN_A_FILE = 100


def write_library(path: Path, first: int) -> None:
    path.mkdir()
    (path / "scale.h").write_text("static inline int scale(int x, int by) { return x * by; }\n")
    for number in range(first, first + UNITS_IN_A_LIBRARY):
        (path / f"unit{number}.c").write_text(
            '#include "scale.h"\n'
            f"int first{number}(int x) {{ return scale(x, {number}); }}\n"
            f"int second{number}(int x) {{ return first{number}(x) / 3; }}\n")


def project(setup: Setup, units: int) -> Path:
    """A compile database. Smaller projects share their units with larger ones."""
    entries = []
    for first in range(0, units, UNITS_IN_A_LIBRARY):
        library = setup.keep(f"library-{first}", lambda path: write_library(path, first))
        entries += [{"directory": str(library), "file": source.name,
                     "command": f"gcc -O1 -c {source.name} -o {source.stem}.o"}
                    for source in sorted(library.glob("*.c"))]
    database = setup.data / f"project-{units}.json"
    database.write_text(json.dumps(entries))
    return database


def built_project(setup: Setup, units: int) -> Path:
    """A git repository that ninja has built, with one source edited since its commit."""
    def make(path: Path) -> None:
        path.mkdir()
        source = "static int scale(int x) { return x * 3; }\nint f(int x) { return scale(x); }\n"
        for number in range(units):
            (path / f"unit{number}.c").write_text(source.replace("int f(", f"int f{number}("))
        (path / "build.ninja").write_text(
            "rule cc\n  command = gcc -O1 -g -MD -c $in -o $out\n  depfile = $out.d\n  deps = gcc\n"
            + "".join(f"build unit{number}.o: cc unit{number}.c\n" for number in range(units)))
        git = ("git", "-c", "user.name=A", "-c", "user.email=a@example.org")
        for arguments in (("init", "-q"), ("add", "."), ("commit", "-qm", "Add the units")):
            output(*git, *arguments, cwd=path)
        (path / "unit7.c").write_text("int f7(int x) { return x / 3; }\n")

    # Objects record the folder that they were made in, so the build comes after the move.
    project = setup.keep(f"built-{units}", make)
    output("ninja", cwd=project)
    database = project / "compile_commands.json"
    if not database.exists():
        database.write_text(output("ninja", "-t", "compdb", "cc", cwd=project))
    return project


def long_function_text(lines: int) -> Iterator[str]:
    """Like generated code: each piece has a loop over an array, a branch, a call and a string, and
    every few are the cases of a switch."""
    pieces = lines // LINES_IN_A_PIECE
    yield '.file 1 "long.c"\n.text\n.globl main\n.type main, @function\nmain:'
    for piece in range(pieces):
        if piece % PIECES_IN_A_SWITCH == 0:
            cases = "\n".join(f".long .Lcase{piece + case}-.Ltable{piece}"
                              for case in range(PIECES_IN_A_SWITCH))
            yield f"""cmp ${PIECES_IN_A_SWITCH - 1}, %ebx
                ja .Lcase{piece}
                lea .Ltable{piece}(%rip), %rdx
                movslq (%rdx,%rbx,4), %rax
                add %rdx, %rax
                jmp *%rax
                .section .rodata\n.p2align 2\n.Ltable{piece}:\n{cases}\n.text"""
        arithmetic = "\n".join(f"imul ${piece + step}, %eax, %ecx\nxor %ecx, %eax"
                               for step in range(5))
        yield f""".Lcase{piece}:
            .loc 1 {3 * piece + 1}
            lea array{piece}(%rip), %rsi
            lea array{piece}+64(%rip), %rdi
            .Lloop{piece}:
            .loc 1 {3 * piece + 2}
            add (%rsi), %eax
            {arithmetic}
            add $4, %rsi
            cmp %rdi, %rsi
            jne .Lloop{piece}
            .loc 1 {3 * piece + 3}
            test %eax, %eax
            je .Lcase{piece + 1}
            lea .Ltext{piece}(%rip), %rdi
            call puts@PLT
            .section .rodata\n.Ltext{piece}:\n.string "piece {piece}"\n.text
            .local array{piece}\n.comm array{piece}, 64, 16"""
    yield f".Lcase{pieces}:\nret\n.size main, .-main"


def write_assembly(path: Path, parts: Iterator[str]) -> None:
    with open(path, "w") as file:
        for part in parts:
            for line in map(str.strip, part.splitlines()):
                print(line if line.endswith(":") else f"\t{line}", file=file)


def link(assembly: Path, path: Path) -> None:
    output("gcc", "-z", "noexecstack", assembly, "-o", path)


def long_function(setup: Setup, lines: int) -> tuple[Path, Path]:
    """`main`, as assembly and as a program."""
    assembly = setup.keep(f"long-{lines}.s",
                          lambda path: write_assembly(path, long_function_text(lines)))
    return assembly, setup.keep(f"long-{lines}", lambda path: link(assembly, path))


# DWARF 5, section 7.5: each is a code, a tag, whether it has children, and attributes with forms.
ABBREVIATIONS = """.section .debug_abbrev\n.Labbreviations:
    .byte 1, 0x11, 1, 0x03, 0x08, 0x10, 0x17, 0, 0  # unit: name, stmt_list
    .byte 2, 0x2e, 0, 0x03, 0x08, 0x3a, 0x0f, 0x3b, 0x0f, 0, 0  # function: name, decl_file and line
    .byte 3, 0x11, 1, 0x03, 0x08, 0x10, 0x17, 0x11, 0x01, 0x55, 0x17, 0, 0  # 1, low_pc, ranges
    .byte 4, 0x2e, 1, 0x31, 0x10, 0x11, 0x01, 0x12, 0x06, 0, 0  # its code: origin, low and high_pc
    .byte 5, 0x1d, 1, 0x31, 0x10, 0x11, 0x01, 0x12, 0x06, 0x58, 0x0f, 0x59, 0x0f, 0, 0  # 4, a call
    .byte 0"""


def dwarf_unit(name: str, entries: str) -> str:
    return f""".section .debug_info
        .long .Lend_{name} - . - 4\n.short 5\n.byte 1, 8\n.long .Labbreviations
        {entries}\n.byte 0\n.Lend_{name}:"""


def declarations(file: int) -> str:
    """A source file's own unit, which has only names, and a line table that has only files."""
    entries = [f'.byte 1\n.string "file{file}.c"\n.long .Lfiles{file}']
    for place in range(FUNCTIONS_IN_A_FILE):
        number = file * FUNCTIONS_IN_A_FILE + place
        for kind, line in (("helper", 10 * place + 1), ("function", 10 * place + 5)):
            entries.append(f'.L{kind}{number}:\n.byte 2\n.string "{kind}{number}"\n'
                           f".uleb128 1, {line}")
    return dwarf_unit(f"file{file}", "\n".join(entries)) + f"""
        .file {file + 1} "file{file}.c"
        .section .debug_line.files\n.Lfiles{file}:
        .long .Lend_files{file} - . - 4\n.short 4\n.long .Lend_files{file} - . - 4
        .byte 1, 1, 1, 0, 1, 1, 0\n.string "file{file}.c"\n.byte 0, 0, 0, 0\n.Lend_files{file}:"""


def position(number: int, line: int) -> tuple[int, int]:
    return number // FUNCTIONS_IN_A_FILE + 1, 10 * (number % FUNCTIONS_IN_A_FILE) + line


def linked_function(number: int, inner: int) -> tuple[str, str]:
    """The code and the DWARF of a function that inlines its own helper, which inlines another."""
    name = f"function{number}"
    call, outer_line, inner_line = position(number, 6), position(number, 2), position(inner, 3)
    code = f""".globl {name}\n.type {name}, @function\n{name}:
        .loc {call[0]} {call[1]}\nmov ${number}, %eax
        .loc {outer_line[0]} {outer_line[1]}\nadd $1000, %eax
        .loc {inner_line[0]} {inner_line[1]}\nxor $1000, %eax
        .loc {call[0]} {call[1] + 1}\nret\n.size {name}, .-{name}"""
    entries = f""".byte 4\n.long .L{name}\n.quad {name}\n.long 16
        .byte 5\n.long .Lhelper{number}\n.quad {name} + 5\n.long 10\n.uleb128 {call[0]}, {call[1]}
        .byte 5\n.long .Lhelper{inner}\n.quad {name} + 10\n.long 5
        .uleb128 {outer_line[0]}, {outer_line[1]}\n.byte 0, 0, 0"""
    return code, entries


def lto_text(functions: int) -> Iterator[str]:
    """What `gcc -flto -flto-partition=one` makes: all the code is in one unit with one line table
    and a range for each function, and takes its names from the units of the source files."""
    yield ABBREVIATIONS
    yield from map(declarations, range(functions // FUNCTIONS_IN_A_FILE))
    generator = random.Random(0)
    order = generator.sample(range(functions), functions)
    code, entries = zip(*(linked_function(n, generator.randrange(functions)) for n in order))
    yield ".text\n.globl main\nmain:"
    yield from code
    yield dwarf_unit("all", '.byte 3\n.string "<artificial>"\n.long .Llines\n.quad 0\n'
                     ".long .Lranges\n" + "\n".join(entries))
    yield ".section .debug_rnglists\n.long .Lend_ranges - . - 4\n.short 5\n.byte 8, 0\n.long 0"
    yield ".Lranges:"
    yield from (f".byte 7\n.quad function{number}\n.uleb128 16" for number in range(functions))
    yield ".byte 0\n.Lend_ranges:\n.section .debug_line\n.Llines:"


def lto_program(setup: Setup, functions: int) -> Path:
    def make(path: Path) -> None:
        write_assembly(path.with_suffix(".s"), lto_text(functions))
        link(path.with_suffix(".s"), path)

    return setup.keep(f"lto-{functions}", make)


def structs(setup: Setup, count: int) -> Path:
    """An object that describes so many structs, and `all`, which has one of each."""
    def make(path: Path) -> None:
        source = path.with_suffix(".c")
        source.write_text(
            "".join(f"struct s{n} {{ char flag; long value; }};\n" for n in range(count))
            + "struct all {\n" + "".join(f"struct s{n} m{n};\n" for n in range(count)) + "} all;\n")
        output("gcc", "-g", "-c", source, "-o", path)

    return setup.keep(f"structs-{count}.o", make)


def function_addresses(program: Path) -> list[int]:
    return [int(line.split()[0], 16) for line in output("nm", program).splitlines()
            if " T function" in line]


def profile(setup: Setup, functions: int, seed: int) -> Path:
    """What `perf script` prints of ten samples for each function of the LTO program."""
    program = lto_program(setup, functions)

    def make(path: Path) -> None:
        addresses, base = function_addresses(program), 0x7F00_0000_0000
        weights = [1 / rank for rank in range(1, functions + 1)]
        samples = random.Random(seed).choices(addresses, weights, k=10 * functions)
        path.write_text(
            f"1/1 PERF_RECORD_MMAP2 1/1: [{base:#x}(0x10000000) @ 0 00:00 0 0]: r-xp {program}\n"
            + "".join(f"1/1 250000 cpu-clock: {base + at + 10:x} ({program})\n" for at in samples))

    return setup.keep(f"lto-{functions}-{seed}.profile", make)


def crash_reports(setup: Setup, program: Path, frames: int) -> Path:
    """Stacks of 20 frames, from Breakpad, HotSpot, systemd and Android in turn."""
    def make(path: Path) -> None:
        addresses, generator = function_addresses(program), random.Random(0)
        formats = ("{n:2}  {name} + {at:#x}", "C  [{name}+{at:#x}]",
                   "#{n} 0x00007f0000000000 n/a ({name} + {at:#x})",
                   "#{n:02} pc {at:016x}  /data/{name}")
        with open(path, "w") as log:
            for stack in range(frames // 20):
                print("Native frames:" if stack % 4 == 1 else f"Thread {stack}", file=log)
                for n, at in enumerate(generator.choices(addresses, k=20)):
                    print(formats[stack % 4].format(n=n, name=program.name, at=at + 11), file=log)

    return setup.keep(f"crashes-{frames}.log", make)
