"""Runs the benchmarks and prints their tables. Each times Strata and a peer in the same run."""
import argparse
import importlib
import os
import tempfile
from pathlib import Path

from harness import Setup

# Each is a module with `run(setup: Setup) -> None`.
TOPICS = [
    "symbolize",
    "index",
    "python",
    "logs",
    "platforms",
    "ir",
    "listing",
    "project",
    "built",
    "compare",
    "profiles",
    "binary",
    "size",
    "browser",
    "scaling",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--data", type=Path, help="where inputs are kept (default: BUILD/bench)")
    parser.add_argument("topics", nargs="*", help=f"any of: {', '.join(TOPICS)} (default: all)")
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(TOPICS):
        parser.error(f"no such topic: {', '.join(sorted(unknown))}")

    data = arguments.data or arguments.build / "bench"
    setup = Setup(arguments.build.resolve(), data.resolve())
    setup.data.mkdir(parents=True, exist_ok=True)
    for topic in arguments.topics or TOPICS:
        with tempfile.TemporaryDirectory() as cache:
            os.environ.update(STRATA_CACHE=cache, DEBUGINFOD_URLS="")
            importlib.import_module(topic).run(setup)


if __name__ == "__main__":
    main()
