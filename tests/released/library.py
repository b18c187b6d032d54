"""What a C program can rely on: declarations, layouts, constants and exported names."""
import json
import re
import subprocess
from pathlib import Path
from typing import Any, Iterator

Facts = dict[str, str]
Node = dict[str, Any]


def output(*command: str | Path, source: str = "") -> str:
    return subprocess.run(command, input=source, text=True, stdout=subprocess.PIPE,
                          check=True).stdout


def public_declarations(headers: Path, includes: str) -> Iterator[Node]:
    tree = output("clang-22", "-xc", "-", "-I", headers, "-fsyntax-only", "-Xclang",
                  "-ast-dump=json", source=includes)
    return (node for node in json.loads(tree)["inner"]
            if node.get("name", "").startswith("strata_"))


def parts(node: Node, kind: str) -> list[Node]:
    return [part for part in node.get("inner", []) if part["kind"] == kind]


def evaluate(expressions: Facts, headers: Path, includes: str, work: Path) -> Facts:
    """Has the compiler work out each constant expression."""
    prints = "".join(f'printf("%lld\\n", (long long)({each}));\n' for each in expressions.values())
    output("gcc", "-xc", "-", "-I", headers, "-o", work / "constants",
           source=f"#include <stdio.h>\n{includes}int main(void) {{\n{prints}}}\n")
    return dict(zip(expressions, output(work / "constants").split(), strict=True))


def header_facts(headers: Path, work: Path) -> Facts:
    files = sorted(headers.glob("strata/*.h"))
    includes = "".join(f"#include <strata/{file.name}>\n" for file in files)
    facts = {f"header {file.name}": "" for file in files}
    numbers = {}
    for node in public_declarations(headers, includes):
        name = node["name"]
        if node["kind"] in ("FunctionDecl", "TypedefDecl"):
            facts[f"type of {name}"] = node["type"]["qualType"].replace("_Bool", "bool")
        for member in parts(node, "FieldDecl"):
            path = f"{name}.{member['name']}"
            facts[f"type of {path}"] = member["type"]["qualType"].replace("_Bool", "bool")
            numbers[f"offset of {path}"] = f"offsetof({name}, {member['name']})"
            numbers[f"size of {name}"] = f"sizeof({name})"
        for constant in parts(node, "EnumConstantDecl"):
            numbers[f"value of {constant['name']}"] = constant["name"]
    macros = output("gcc", "-xc", "-", "-I", headers, "-E", "-dM", source=includes)
    for name, text in sorted(re.findall(r"(?m)^#define (STRATA_\w+) (.+)", macros)):
        facts[f"macro {name}"] = text
    return facts | evaluate(numbers, headers, includes, work)


def export_facts(library: Path) -> Facts:
    """Each name has its version, which a linked program asks for too."""
    return {f"export {name}": "" for name in output("nm", "-Dj", "--defined-only", library).split()}


def frozen_structs(headers: Path) -> set[str]:
    text = "".join(file.read_text() for file in headers.glob("strata/*.h"))
    return set(re.findall(r"Frozen\. \*/\ntypedef struct (\w+)", text))


def bad_growth(released: Facts, current: Facts, frozen: set[str]) -> Iterator[str]:
    """New members that an old program's structs have no room for."""
    for fact, offset in current.items():
        member = re.fullmatch(r"offset of (\w+)\.(\w+)", fact)
        if not member or fact in released or f"size of {member[1]}" not in released:
            continue
        struct = member[1]
        has_size = released.get(f"offset of {struct}.size") == "0"
        if struct in frozen:
            yield f"{struct} is frozen, but has gained {member[2]}"
        elif has_size and int(offset) < int(released[f"size of {struct}"]):
            yield f"{struct}.{member[2]} lies in padding that old programs leave unset"
