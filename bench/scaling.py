"""Time and memory at the usual size of an input and at ten times it. A ratio of 10 is in step."""
from collections.abc import Callable
from pathlib import Path

import corpus
import synthetic
from harness import (Argv, Cost, Setup, duration, exiting_with, megabytes, print_heading, print_row,
                     seconds)

ROUNDS = 3

# A job's name, its command, and its standard input.
Job = tuple[str, Argv, Path | None]


def address_jobs(setup: Setup, count: int) -> list[Job]:
    binary = corpus.debug_file(setup, "python")
    addresses = corpus.addresses(setup, binary, count, 0)
    return [("addr2line", [setup.addr2line, "-afi", "-e", binary], addresses),
            ("symbolize --json", [setup.strata, "symbolize", "--json", binary], addresses)]


def project_jobs(setup: Setup, units: int) -> list[Job]:
    """Compiling all the units takes minutes, so what the compiler made is kept with the inputs."""
    project, last = synthetic.project(setup, units), units - 1
    cached: Argv = ["env", f"STRATA_CACHE={setup.data / 'project-cache'}", setup.strata]
    uncached: Argv = ["env", "STRATA_CACHE_LIMIT=0", setup.strata]
    return [("list, cached", [*cached, "list", project], None),
            ("show a function, compiling it", [*uncached, "show", project, f"first{last}"], None),
            ("show a line, cached", [*cached, "show", project, f"unit{last}.c:2"], None)]


def built_jobs(setup: Setup, units: int) -> list[Job]:
    project = synthetic.built_project(setup, units)
    return [("list", [setup.strata, "list", project], None),
            ("size", [setup.strata, "size", project], None),
            ("`diff --rev`, after one edit",
             exiting_with([setup.strata, "diff", project, "--rev", "HEAD"], 1), None)]


def loop_jobs(setup: Setup, loops: int) -> list[Job]:
    _, program = synthetic.long_function(setup, loops * synthetic.LINES_IN_A_PIECE)
    return [("why", [setup.strata, "why", program, "main"], None),
            ("`show --graph`", [setup.strata, "show", program, "main", "--graph"], None)]


def struct_jobs(setup: Setup, count: int) -> list[Job]:
    return [("layout of one that has them all",
             [setup.strata, "layout", synthetic.structs(setup, count), "all"], None)]


def log_jobs(setup: Setup, frames: int) -> list[Job]:
    program = synthetic.lto_program(setup, 10_000)
    return [("trace", [setup.strata, "trace", "--binary", program],
             synthetic.crash_reports(setup, program, frames))]


def listing_jobs(setup: Setup, lines: int) -> list[Job]:
    assembly, program = synthetic.long_function(setup, lines)
    return [("show, from assembly", [setup.strata, "show", assembly, "main"], None),
            ("show, from a binary", [setup.strata, "show", program, "main"], None),
            ("the same with `--no-variables`",
             [setup.strata, "show", program, "main", "--no-variables"], None)]


def lto_jobs(setup: Setup, functions: int) -> list[Job]:
    """The index comes last, since the other jobs would use it."""
    program = synthetic.lto_program(setup, functions)
    addresses = corpus.addresses(setup, program, functions, 0)
    profiles = [synthetic.profile(setup, functions, seed) for seed in range(2)]
    return [("an address for each function", [setup.addr2line, "-afi", "-e", program], addresses),
            ("list", [setup.strata, "list", program], None),
            ("show a function", [setup.strata, "show", program, "function77"], None),
            ("show an inlined function", [setup.strata, "show", program, "helper77"], None),
            ("`size --by inlined`", [setup.strata, "size", program, "--by", "inlined"], None),
            ("`hot BEFORE AFTER`, ten samples each", [setup.strata, "hot", *profiles], None),
            ("index", [setup.strata, "index", program], None)]


SUBJECTS: list[tuple[str, int, Callable[[Setup, int], list[Job]]]] = [
    ("addresses", 100_000, address_jobs),
    ("units in a project", 1_000, project_jobs),
    ("units in a built project", 200, built_jobs),
    ("lines in a function", 100_000, listing_jobs),
    ("loops in a function", 400, loop_jobs),
    ("structs", 3_000, struct_jobs),
    ("frames in crash reports", 5_000, log_jobs),
    ("functions in one LTO unit", 10_000, lto_jobs),
]


def measure(job: Job) -> Cost:
    """The best round counts. Filling Strata's cache can take so long that the system's cache drops
    the first files, and reading those from the disk would pass for growth."""
    _, argv, stdin = job
    seconds(argv, stdin)  # fills the caches
    return Cost(min(seconds(argv, stdin) for _ in range(ROUNDS)), megabytes(argv, stdin))


def run(setup: Setup) -> None:
    print_heading("Ten times the usual size", "usual size", "job", "time", "at 10×", "ratio", "MB",
                  "at 10×", "ratio")
    for subject, size, jobs in SUBJECTS:
        for job, larger_job in zip(jobs(setup, size), jobs(setup, 10 * size)):
            usual, large = measure(job), measure(larger_job)
            print_row(f"{size:,} {subject}", job[0], duration(usual.seconds),
                      duration(large.seconds), f"{large.seconds / usual.seconds:.1f}",
                      f"{usual.megabytes:.0f}", f"{large.megabytes:.0f}",
                      f"{large.megabytes / usual.megabytes:.1f}")
