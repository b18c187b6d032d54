"""Holds a build to the record of the last release, or writes such a record.

A record has one fact on each line. Later builds may add facts, but must keep all that it has.
"""
import argparse
import sys
import tempfile
from pathlib import Path
from typing import Iterator

from library import Facts, bad_growth, export_facts, frozen_structs, header_facts
from programs import Programs

RECORD = Path(__file__).with_name("record.txt")
SEPARATOR = " = "


def gather(headers: Path, build: Path | None) -> Facts:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        facts = header_facts(headers, work)
        if build:
            programs = Programs(build.resolve(), work)
            facts |= export_facts(build / "lib/libstrata.so.0") | programs.option_facts()
            facts |= programs.json_facts() | programs.rule_facts() | programs.route_facts()
        return facts


def write_record(facts: Facts) -> None:
    lines = (SEPARATOR.join(filter(None, fact)) for fact in sorted(facts.items()))
    RECORD.write_text("".join(f"{line}\n" for line in lines))


def read_record() -> Facts:
    lines = (line.partition(SEPARATOR) for line in RECORD.read_text().splitlines())
    return {fact: value for fact, _, value in lines}


def broken(released: Facts, current: Facts, frozen: set[str]) -> Iterator[str]:
    for fact, value in released.items():
        may_grow = fact.startswith("size of ") and fact.split()[-1] not in frozen
        if fact not in current:
            yield f"lost: {fact}"
        elif current[fact] != value and not may_grow:
            yield f"the {fact} was {value}, and is {current[fact]}"
    yield from bad_growth(released, current, frozen)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headers", type=Path, help="the folder that holds strata/*.h")
    parser.add_argument("build", type=Path, nargs="?", help="without it, check the headers alone")
    parser.add_argument("--record", action="store_true", help="make this build the released one")
    options = parser.parse_args()
    current = gather(options.headers, options.build)
    if options.record:
        write_record(current)
        return 0
    released = read_record()
    if not options.build:
        released = {fact: value for fact, value in released.items()
                    if fact.startswith(("header", "type of", "offset of", "size of", "value of",
                                        "macro"))}
    breaks = list(broken(released, current, frozen_structs(options.headers)))
    print(*breaks, f"{len(breaks)} broken, of {len(released)} facts", sep="\n")
    return 1 if breaks else 0


if __name__ == "__main__":
    sys.exit(main())
