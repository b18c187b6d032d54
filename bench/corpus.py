"""Real inputs, made from Debian's packages on first use: debug files, addresses and assembly."""
import bisect
import itertools
import random
import subprocess
from pathlib import Path

from harness import GOOGLETEST, GOOGLETEST_FLAGS, Setup, output

# Each file is the largest in its package that matches the pattern.
PACKAGES = {
    "libc": ("libc6-dbg", "*.debug"),
    "libstdc++": ("libstdc++6-12-dbg", "libstdc++.so.6.0.*"),
    "python": ("python3.11-dbg", "python3.11d"),
    "vmlinux": ("linux-image-cloud-amd64-dbg", "vmlinux-*"),
    "libjvm": ("openjdk-17-dbg", "*.debug"),
    "ceph": ("ceph-osd-dbg", "*.debug"),
}
ARCHIVES = {"libpython.a": ("libpython3.11-dev", "libpython3.11-pic.a")}

# For C and for C++.
COMPILERS = (("clang-22", "clang++-22"), ("gcc", "g++"))
GOOGLETEST_FUNCTION = "testing::TestSuite::Run"


def current_kernel(metapackage: str) -> str:
    lines = output("apt-cache", "depends", metapackage).splitlines()
    return next(line.split()[-1] for line in lines if "Depends: linux-image" in line)


def unpack(name: str, path: Path) -> None:
    package, pattern = (PACKAGES | ARCHIVES)[name]
    work = path.parent / "package"
    work.mkdir()
    output("apt-get", "download", "-qq",
           current_kernel(package) if name == "vmlinux" else package, cwd=work)
    extract = ["dpkg-deb", "--fsys-tarfile", str(next(work.glob("*.deb")))]
    with subprocess.Popen(extract, stdout=subprocess.PIPE) as archive:
        subprocess.run(["tar", "-x", "--wildcards", f"*/{pattern}"], stdin=archive.stdout,
                       cwd=work, check=True)
    max(work.rglob(pattern), key=lambda found: found.lstat().st_size).rename(path)


def debug_file(setup: Setup, name: str) -> Path:
    return setup.keep(name, lambda path: unpack(name, path))


def write_addresses(binary: Path, count: int, seed: int, path: Path) -> None:
    """Every byte of every function is equally likely."""
    sizes = {}
    for line in output("nm", "--format=posix", binary).splitlines():
        _, kind, *extent = line.split()
        if kind.upper() in "TW" and len(extent) == 2:
            sizes[int(extent[0], 16)] = int(extent[1], 16)
    starts = list(sizes)
    bytes_before = [0, *itertools.accumulate(sizes.values())]
    generator = random.Random(seed)
    with open(path, "w") as file:
        for _ in range(count):
            byte = generator.randrange(bytes_before[-1])
            function = bisect.bisect_right(bytes_before, byte) - 1
            print(hex(starts[function] + byte - bytes_before[function]), file=file)


def addresses(setup: Setup, binary: Path, count: int, seed: int) -> Path:
    return setup.keep(f"{binary.name}-{count}-{seed}.addresses",
                      lambda path: write_addresses(binary, count, seed, path))


def configure_googletest(build: str, c: str, cxx: str) -> None:
    output("cmake", "-S", GOOGLETEST.parent, "-B", build, "-G", "Ninja", "-Wno-dev",
           "-DCMAKE_BUILD_TYPE=RelWithDebInfo", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
           f"-DCMAKE_C_COMPILER={c}", f"-DCMAKE_CXX_COMPILER={cxx}")


def gtest_assembly(setup: Setup, compiler: str) -> Path:
    return setup.keep(f"gtest-all-{compiler}.s", lambda path: output(
        compiler, *GOOGLETEST_FLAGS, "-g", "-S", GOOGLETEST / "src/gtest-all.cc", "-o", path))
