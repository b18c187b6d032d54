"""Real debug files, unpacked from Debian's packages on first use, and addresses in them."""
import bisect
import itertools
import random
import subprocess
import tempfile
from pathlib import Path

from harness import Setup, output

# Each file is the largest in its package that matches the pattern.
PACKAGES = {
    "libc": ("libc6-dbg", "*.debug"),
    "libstdc++": ("libstdc++6-12-dbg", "libstdc++.so.6.0.*"),
    "python": ("python3.11-dbg", "python3.11d"),
    "vmlinux": ("linux-image-cloud-amd64-dbg", "vmlinux-*"),
    "libjvm": ("openjdk-17-dbg", "*.debug"),
    "ceph": ("ceph-osd-dbg", "*.debug"),
}


def current_kernel(metapackage: str) -> str:
    lines = output("apt-cache", "depends", metapackage).splitlines()
    return next(line.split()[-1] for line in lines if "Depends: linux-image" in line)


def debug_file(setup: Setup, name: str) -> Path:
    kept = setup.data / name
    if kept.exists():
        return kept
    package, pattern = PACKAGES[name]
    with tempfile.TemporaryDirectory(dir=setup.data) as folder:
        work = Path(folder)
        output("apt-get", "download", "-qq",
               current_kernel(package) if name == "vmlinux" else package, cwd=work)
        unpack = ["dpkg-deb", "--fsys-tarfile", str(next(work.glob("*.deb")))]
        with subprocess.Popen(unpack, stdout=subprocess.PIPE) as archive:
            subprocess.run(["tar", "-x", "--wildcards", f"*/{pattern}"], stdin=archive.stdout,
                           cwd=work, check=True)
        max(work.rglob(pattern), key=lambda path: path.lstat().st_size).rename(kept)
    return kept


def addresses(setup: Setup, name: str, count: int, seed: int) -> Path:
    """A file of addresses, in which every byte of every function is equally likely."""
    kept = setup.data / f"{name}-{count}-{seed}.addresses"
    if kept.exists():
        return kept
    sizes = {}
    for line in output("nm", "--format=posix", debug_file(setup, name)).splitlines():
        _, kind, *extent = line.split()
        if kind.upper() in "TW" and len(extent) == 2:
            sizes[int(extent[0], 16)] = int(extent[1], 16)
    starts = list(sizes)
    bytes_before = [0, *itertools.accumulate(sizes.values())]
    generator = random.Random(seed)
    with open(kept, "w") as file:
        for _ in range(count):
            byte = generator.randrange(bytes_before[-1])
            function = bisect.bisect_right(bytes_before, byte) - 1
            print(hex(starts[function] + byte - bytes_before[function]), file=file)
    return kept
