"""What the compiler made of your code, and addresses back to source.

    frames = strata.Symbolizer().symbolize([("/usr/lib/libz.so.1", 0x3A40)])
    print(strata.open("kernel.c").show("add", cpu="avx2"))

`hot` reads a recording of perf, `trace` a crash log, and `strata.ir` LLVM IR, MLIR and Paddle's IR.
`strata.reports` has the types of the results.
"""
from . import _native
from ._errors import (AmbiguousError, BadInputError, Error, FileError, LimitError, MissingFileError,
                      NotFoundError, StrataWarning, ToolError, UnsupportedError)
from ._native import Frame
from ._symbolizer import Symbolizer, native_stack

__version__ = _native.version
__all__ = [
    "AmbiguousError", "BadInputError", "Error", "FileError", "Frame", "Input", "LimitError",
    "MissingFileError", "NotFoundError", "StrataWarning", "Symbolizer", "ToolError",
    "UnsupportedError", "hot", "ir", "native_stack", "open", "reports", "trace",
]

# The rest takes longer to import than most batches take to symbolize, so it waits to be used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import ir, reports
    from ._commands import hot, trace
    from ._input import Input, open
else:
    _HOMES = {"Input": "_input", "open": "_input", "hot": "_commands", "trace": "_commands",
              "ir": "ir", "reports": "reports"}

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'strata' has no attribute {name!r}")
        from importlib import import_module
        module = import_module(f"strata.{_HOMES[name]}")
        return module if _HOMES[name] == name else getattr(module, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
