"""An open binary, source file or project, and the commands that take one."""
from __future__ import annotations

import os
import shlex
from collections.abc import Iterator, Mapping
from typing import Any, Literal, SupportsIndex, TypeGuard, Unpack

from . import _native
from ._calls import Resource, call
from ._errors import BadInputError
from ._paths import absolute, as_tuple, read_text
from ._types import BuildOptions, Names, Path, Paths, Text, ViewOptions
from .reports import Diff, Function, Functions, HotFunction, Layout, Listing, Sizes, Verdicts, Why

Grouping = Literal["section", "function", "template", "inlined", "file", "unit", "namespace",
                   "data"]
Target = str | SupportsIndex | Function | HotFunction


class Input:
    """A binary, object file or archive, a source file, a project, or a compiler's saved output.

    Get one from `strata.open`. It is read again when its files change. Threads may share it.

    Methods that take `**build` pass these to the compiler of a source file or a project:

    cpu:            a preset such as "avx2", or a name that the compiler knows
    opt:            an optimisation level, such as 3 or "s"
    compiler:       a compiler in place of the project's
    flags:          more flags, as a list or as a shell would split them
    safety_checks:  compile with trapping bounds, null and overflow checks
    built:          True to use only a project's own objects, False to use none

    Those that take `**view` also take:

    view:           "asm", "il", "ir", "ir-opt", "remarks", "machine" or "passes"
    style:          "enhanced", or "plain" for the compiler's own text
    syntax:         "intel" or "att"
    debug_info:     "minimal" or "full"
    remark_kinds:   only some of "passed", "missed" and "analysis"
    remark_pass:    only the remarks of passes whose names contain this

    With `names="full"`, text has names as the demangler spells them.
    """

    __module__ = "strata"

    def __init__(self, path: Path, **options: Any) -> None:
        self._name, self._options = os.fsdecode(path), options
        self._debug_dirs = options.get("debug_dirs")
        self.path = absolute(path)
        self._resource = Resource("input", _native.input_create, path=self.path, **options)
        self.kind = _native.input_kind(self._resource.get())
        """One of "binary", "archive", "source", "project", "assembly" and "ir"."""

    def functions(self, pattern: str | None = None, *,
                  sort: Literal["name", "size", "instructions", "address", "file"] = "name",
                  names: Names = "short", **build: Unpack[BuildOptions]) -> Functions:
        """Its functions, or those whose names contain `pattern` without regard to case."""
        return Functions(*call(_native.functions, input=self._handle(), pattern=pattern, sort=sort,
                               names=names, **split_flags(build)))

    def show(self, target: Target | None = None, *,
             profile: Path | None = None, event: str | None = None, hot: bool = False,
             mca: bool = False, variables: bool = True, whole: bool = False,
             names: Names = "short", **view: Unpack[ViewOptions]) -> Listing:
        """A function as annotated assembly, or in another layer. With no target, the whole input.

        target:     a name or a unique part of one, "FILE:LINE", an address, or a listed function
        profile:    a recording of perf, whose samples of `event` go on the lines
        hot:        with a profile, fold all but the blocks that have 99% of the samples
        mca:        add llvm-mca's cycles for each innermost loop, on `cpu`
        variables:  name the variables and members that instructions use
        whole:      leave out no line of a long function
        """
        return Listing(*self._view(target, profile, hot, event=event, mca=mca, variables=variables,
                                   whole=whole, names=names, **split_flags(view)))

    def graph(self, target: Target | None = None, *,
              profile: Path | None = None, event: str | None = None, hot: bool = False,
              whole: bool = False, names: Names = "short", **view: Unpack[ViewOptions]) -> str:
        """A function's control-flow graph, in Graphviz's DOT language. See `show` for the options.
        """
        return self._view(target, profile, hot, event=event, graph=True, variables=True,
                          whole=whole, names=names, **split_flags(view))[0]

    def why(self, target: Target, *, experiments: bool = True, whole: bool = False,
            names: Names = "short", **build: Unpack[BuildOptions]) -> Why:
        """Why a function's loops, or the one at "FILE:LINE", are scalar, and what vectorises them.

        experiments:  try other flags, pragmas and compilers, on private copies
        whole:        have the text show every experiment, and every copy of a loop
        """
        return Why(*call(_native.why, input=self._handle(), target=_spell(target), names=names,
                         identity=_identity(target), experiments=experiments, whole=whole,
                         **split_flags(build)))

    def diff(self, other: Input | Path | Target | None = None, target: Target | None = None, *,
             vs: ViewOptions | None = None, rev: str | None = None, ignore_registers: bool = False,
             mca: bool = False, whole: bool = False, width: int | None = None,
             names: Names = "short", **view: Unpack[ViewOptions]) -> Diff:
        """Compares a function, or with no target lists the functions that changed.

            old.diff(new, "parse")                             # with another input
            source.diff("add", cpu="sse2", vs={"cpu": "avx2"})  # under other options
            project.diff("add", rev="main")                    # a git commit with the working tree

        vs:                the second side's options, where they differ from the first's
        ignore_registers:  take another allocation of registers for the same code
        mca:               add llvm-mca's cycles to the table of loops
        whole:             have the text show the lines that are far from any change too
        width:             have it side by side, in so many columns
        """
        if target is None and _is_target(other) and (vs is not None or rev is not None):
            other, target = None, other
        if other is None and vs is None and rev is None:
            raise BadInputError(f"nothing to compare {self._name} with: give an input, rev or vs")
        if other is not None and rev is not None:
            raise BadInputError("rev compares one input with its past, so give no other")
        if mca and target is None:
            raise BadInputError("mca times the loops of one function, so name one")
        before = self if rev is None else Input(self.path, rev=rev, **self._options)
        after = self if other is None else self._open_alike(other)
        first = split_flags(view)
        second = first | split_flags(vs or {})
        return Diff(*call(
            _native.diff, before=before._handle(), after=after._handle(), before_options=first,
            after_options=second, target=_spell(target), identity=_identity(target),
            ignore_registers=ignore_registers, mca=mca, whole=whole, width=width, names=names,
            before_name=_heading(self._name + (f" at {rev}" if rev else ""), first),
            after_name=_heading(after._name, second)))

    def check(self, rules: Text, *, verbose: bool = False, names: Names = "short",
              **view: Unpack[ViewOptions]) -> Verdicts:
        """Holds the code to rules such as "add: vectorized", one a line, or to a file of them.

        A rule that fails raises nothing: the result is then false.

        verbose:  have the text show the rules that pass too
        """
        name, text = read_text(rules, "rules")
        return Verdicts(*call(_native.check, input=self._handle(), rules=text, name=name,
                              verbose=verbose, names=names, **split_flags(view)))

    def size(self, other: Input | Path | None = None, *, by: Grouping = "section",
             depth: int | None = None, top: int = 20, names: Names = "short",
             **build: Unpack[BuildOptions]) -> Sizes:
        """Where its bytes went, or how they grew from this input to another.

        depth:  by namespace, how many nested ones to tell apart
        top:    the rows of the text, before the rest are added up; 0 for all
        """
        if depth is not None and by != "namespace":
            raise BadInputError('depth goes with by="namespace"')
        later = None if other is None else self._open_alike(other)._handle()
        return Sizes(*call(_native.size, input=self._handle(), other=later, by=by, depth=depth,
                           top=top, names=names, **split_flags(build)))

    def layout(self, type: str, *, cache_line: int = 64, profile: Path | None = None,
               event: str | None = None, names: Names = "short",
               **build: Unpack[BuildOptions]) -> Layout:
        """A struct's members, holes and cache lines, and with a profile how hot each member is."""
        if cache_line.bit_count() != 1:
            raise BadInputError(f"cache_line takes a power of two, not {cache_line}")
        return Layout(*call(_native.layout, input=self._handle(), type=type, cache_line=cache_line,
                            profile=profile, event=event, debug_dirs=self._debug_dirs,
                            names=names, **split_flags(build)))

    def close(self) -> None:
        """Frees what was read, once the calls under way are over. Results stay valid."""
        self._resource.close()

    def _handle(self) -> _native.Handle:
        handle = self._resource.get()
        return self._resource.renew() if call(_native.input_changed, input=handle) else handle

    def _open_alike(self, other: Any) -> Input:
        return other if isinstance(other, Input) else Input(other, **self._options)

    def _view(self, target: object, profile: Path | None, hot: bool, /,
              **options: object) -> tuple[str, ...]:
        if hot and profile is None:
            raise BadInputError("hot needs a profile")
        identity = _identity(target)
        return call(_native.show, input=self._handle(), identity=identity, profile=profile, hot=hot,
                    target=None if identity else _spell(target),
                    debug_dirs=self._debug_dirs, **options)

    def __enter__(self) -> Input:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        state = "closed" if self._resource.is_closed else self.kind
        return f"<strata.Input {self._name!r}, {state}>"


def open(path: Path, *, debug_dirs: Paths = (), arch: str | None = None, timeout: int | None = None,
         copy_files: bool = False, packages: Paths = (), features: Paths = (),
         profile_name: str | None = None, cargo_flags: Paths = ()) -> Input:
    """Opens a binary, a source file, a folder with compile_commands.json or Cargo.toml, or IR.

    Using a project runs the compilers that it names, or cargo, which runs its build scripts.

    debug_dirs:  folders to search for debug files before /usr/lib/debug
    arch:        the slice to read of a universal file
    timeout:     the seconds that each run of a compiler may take
    copy_files:  read files into memory, so that they may be overwritten in place during a call

    `packages`, `features`, `profile_name` and `cargo_flags` are what `cargo build` is told.
    """
    return Input(
        path, debug_dirs=tuple(map(absolute, as_tuple(debug_dirs))), arch=arch, timeout=timeout,
        copy_files=copy_files, packages=as_tuple(packages), features=as_tuple(features),
        profile_name=profile_name, cargo_flags=as_tuple(cargo_flags))


def split_flags(options: Mapping[str, Any]) -> dict[str, Any]:
    """Splits a string of flags, and makes lists of iterators, since a diff reads options twice."""
    listed = {name: list(value) if isinstance(value, Iterator) else value
              for name, value in options.items()}
    if isinstance(flags := options.get("flags"), str):
        listed["flags"] = shlex.split(flags)
    return listed


def _is_target(value: object) -> TypeGuard[Target]:
    return isinstance(value, (str, SupportsIndex, Function, HotFunction))


def _identity(target: object) -> str | None:
    return target.identity if isinstance(target, (Function, HotFunction)) else None


def _spell(target: Any) -> object:
    if isinstance(target, (Function, HotFunction)):
        return target.linkage_name or target.name
    return hex(target) if isinstance(target, SupportsIndex) else target


def _heading(name: str, options: Mapping[str, object]) -> str:
    return " ".join([name, *(f"{option}={value}" for option, value in options.items())])
