"""usage: peers.py objdump|gdb BINARY

Compares the variables that Strata puts in registers with another tool's. Prints each that Strata
lacks, and then how many agree, and how many Strata alone has."""
import json
import re
import subprocess
import sys
from collections import defaultdict
from typing import Any

# By address: the name of each variable that is live there, and its register. A peer has OTHER
# for a place that it does not print as a plain register.
Live = dict[int, set[tuple[str, str]]]
OTHER = "?"
INDENT = 160


def output(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def family(register: str) -> str:
    """One name for all the sizes of a general register of x86-64 or AArch64."""
    patterns = r"[re]?([abcd])[xl]", r"[re]?(si|di|bp)l?", r"r(\d+)[dwb]?", r"[wx](\d+)"
    matches = (re.fullmatch(pattern, register.lower()) for pattern in patterns)
    return next((match[1] for match in matches if match), OTHER)


def ask_objdump(binary: str) -> Live:
    """Each variable has a column, in which `|` and `v` mean live before the instruction."""
    live: Live = defaultdict(set)
    columns: dict[int, tuple[str, str]] = {}
    for line in output("llvm-objdump-22", "-d", "--no-show-raw-insn", "--debug-vars=ascii",
                       f"--debug-indent={INDENT}", binary).expandtabs().splitlines():
        if heading := re.search(r"[|/]- (\w+) = ([^|]*)", line):
            columns[heading.start()] = heading[1], family(heading[2].strip())
        elif address := re.match(r" *([0-9a-f]+): ", line):
            live[int(address[1], 16)] = {variable for column, variable in columns.items()
                                         if line[column:column + 1] in ("|", "v")}
    return live


def ask_gdb(binary: str, functions: list[str]) -> Live:
    """`info scope` has only the variables of a function's outermost block."""
    live: Live = defaultdict(set)
    commands = [word for name in functions for word in ("-ex", f"info scope {name}")]
    name = ""
    for line in output("gdb", "-batch", "-nx", "-iex", "set debuginfod enabled off", *commands,
                       "-ex", "echo", binary).splitlines():
        if symbol := re.match(r"Symbol (\w+) is", line):
            name = symbol[1]
        elif place := re.search(r"Range (\w+)-(\w+): a variable in \$(\w+)$", line):
            for address in range(int(place[1], 16), int(place[2], 16)):
                live[address].add((name, family(place[3])))
    return live


def sources(line: dict[str, Any]) -> set[str]:
    """Registers that an instruction surely reads: those after its first operand."""
    mnemonic, _, operands = line["text"].strip().partition(" ")
    if mnemonic in ("nop", "xor", "sbb", "ldp", "ldpsw"):
        return set()
    return {family(word) for word in re.findall(r"\w+", operands.partition(",")[2])} - {OTHER}


def main() -> None:
    peer, binary = sys.argv[1:]
    listing = json.loads(output("strata", "show", binary, "--json"))
    functions = [part["name"] for part in listing["sections"] if part["kind"] == "function"]
    live = ask_objdump(binary) if peer == "objdump" else ask_gdb(binary, functions)
    agreed = extra = 0
    for line in listing["lines"]:
        if line["kind"] != "instruction":
            continue
        read = sources(line)
        there = live[int(line["address"], 16)]
        theirs = {(name, register) for name, register in there if register in read}
        ours = {(variable["name"], family(variable["register"]))
                for variable in line.get("variables", []) if variable.get("read")}
        for name, _ in theirs - ours:
            print(line["address"], line["text"], "lacks", name)
        for name, register in ours - theirs if peer == "objdump" else ():
            if register in read and (re.split(r"[.[ ]", name)[0], OTHER) not in there:
                extra += 1
        agreed += len(theirs & ours)
    print(agreed, extra)


if __name__ == "__main__":
    main()
