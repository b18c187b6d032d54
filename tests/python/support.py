"""What the Python tests share. Each module runs in an empty folder, with `strata` on the PATH."""
import functools
import os
import re
import shutil
import subprocess
import warnings
from pathlib import Path

import strata

PROJECT = Path(__file__).resolve().parents[2]
NEST = PROJECT / "tests/fixtures/symbolize"


def run(command):
    return subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout


def attempt(command):
    """What a command prints, whatever its status."""
    return subprocess.run(command, shell=True, capture_output=True, text=True).stdout


def line_of(path, marker):
    return next(number for number, line in enumerate(Path(path).read_text().splitlines(), 1)
                if marker in line)


def symbol_address(binary, name):
    return int(re.search(rf"^(\w+) . {name}$", run(f"nm {binary}"), re.M)[1], 16)


@functools.cache
def nest(name="nest", flags=""):
    """Builds nest.c, and gives its path and the address of its mark."""
    run(f"gcc -g -O2 -nostdlib -Wl,--build-id {flags} {NEST}/nest.c {NEST}/entry.c -o {name} && "
        f"objcopy -O binary -j .text {name} {name}.text")
    start = int(re.search(r"\.text +\w+ +(\w+)", run(f"readelf -SW {name}"))[1], 16)
    return os.path.abspath(name), start + Path(f"{name}.text").read_bytes().index(b"STRATUM!")


def mark_frames():
    """The function and line of each frame at the mark, by the source."""
    return [("core", line_of(NEST / "nest.h", "at the mark")),
            ("mantle", line_of(NEST / "nest.h", "calls core")),
            ("crust", line_of(NEST / "nest.c", "calls mantle"))]


def places(frames):
    return [(frame.function, frame.line) for frame in frames]


@functools.cache
def mixer():
    """Copies examples/mixer into the current folder, and builds it as `mixer` and `louder`."""
    shutil.copytree(PROJECT / "examples/mixer", ".", dirs_exist_ok=True)
    run("gcc -g -O3 main.c mix.c -o mixer && gcc -g -O3 -DGAIN=2.5F main.c mix.c -o louder")


def forbid_warnings():
    warnings.simplefilter("error", strata.StrataWarning)
