"""Has CMake build the extension. $STRATA_BUILD may name a build folder that has it already."""
import os
import re
import sysconfig
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent


class CMakeBuild(build_ext):  # type: ignore[misc]
    def run(self) -> None:
        if self.inplace:
            raise SystemExit("Strata has no editable install: run `make package`, and then set "
                             "PYTHONPATH=build/python")
        super().run()

    def build_extension(self, extension: Extension) -> None:
        build = os.environ.get("STRATA_BUILD")
        if not build:
            build = self.build_temp
            self.spawn(["cmake", "-S", str(ROOT), "-B", build, "-G", "Ninja", "-DSTRATA_WEB=OFF",
                        "-DSTRATA_TESTS=OFF", "-DCMAKE_C_FLAGS_RELWITHDEBINFO=-O2 -DNDEBUG",
                        f"-DPYTHON_HEADERS={sysconfig.get_path('include')}"])
            self.spawn(["cmake", "--build", build, "--target", "strata_python"])
        self.spawn(["cmake", "--install", build, "--component", "python", "--strip",
                    "--prefix", os.path.abspath(self.build_lib)])


def version() -> str:
    found = re.search(r"project\(strata VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    assert found
    return found[1]


# Left to itself, setuptools would work in CMake's build/, and pack whatever it once put there.
with tempfile.TemporaryDirectory() as scratch:
    setup(
        version=version(),
        package_dir={"": "python"},
        packages=["strata", "strata.reports"],
        package_data={"strata": ["py.typed", "*.pyi"]},
        ext_modules=[Extension("strata._native", sources=[], py_limited_api=True)],
        cmdclass={"build_ext": CMakeBuild},
        options={"build": {"build_base": scratch}, "egg_info": {"egg_base": scratch},
                 "bdist_wheel": {"py_limited_api": "cp311"}},
    )
