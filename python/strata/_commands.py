"""The commands that take no input: a profile's report, and a log's frames."""
import os
from collections.abc import Mapping
from typing import Any, Unpack, overload

from . import _input, _native
from ._calls import call
from ._errors import BadInputError
from ._input import Input, split_flags
from ._paths import as_tuple, read_text
from ._symbolizer import Symbolizer
from ._types import BuildOptions, Names, Path, Paths, Text
from .reports import Profile, ProfileDiff, Trace


@overload
def hot(profile: Path = ..., *, project: Input | Path | None = ..., event: str | None = ...,
        top: int = ..., variables: bool = ..., library_lines: bool = ..., names: Names = ...,
        debug_dirs: Paths = ..., **build: Unpack[BuildOptions]) -> Profile: ...


@overload
def hot(profile: Path, after: Path, *, event: str | None = ..., top: int = ..., names: Names = ...,
        debug_dirs: Paths = ...) -> ProfileDiff: ...


def hot(profile: Path = "perf.data", after: Path | None = None, *,
        project: Input | Path | None = None, event: str | None = None, top: int = 10,
        variables: bool = True, library_lines: bool = False, names: Names = "short",
        debug_dirs: Paths = (), **build: Any) -> Profile | ProfileDiff:
    """The hottest functions, lines and loops of a recording of perf, or two recordings compared.

    project:        a project or source file to ask why each loop was not vectorised
    event:          which event, of a recording of several
    top:            the rows of each table of the text, and the loops and members to find; 0 for all
    variables:      find the hottest members of structs, which takes time
    library_lines:  rank the lines of inlined library code, and not the lines that call it

    `Input` has the options for compiling the project.
    """
    folders = as_tuple(debug_dirs)
    common = dict(profile=os.fspath(profile), event=event, top=top, names=names, debug_dirs=folders)
    if after is not None:
        if project is not None or library_lines:
            raise BadInputError("project and library_lines are for one recording, not two")
        return ProfileDiff(*call(_native.hot_diff, after=after, **common, **build))
    if project is not None and not isinstance(project, Input):
        project = _input.open(project, debug_dirs=folders)
    return Profile(*call(_native.hot, project=project and project._handle(), variables=variables,
                         library_lines=library_lines, **common, **split_flags(build)))


def trace(log: Text, *, binaries: Paths = (), maps: Path | None = None, sysroot: Path | None = None,
          source_maps: Mapping[str, str] | None = None, context: int | None = None,
          demangle: bool = True, debug_dirs: Paths = (), arch: str | None = None) -> Trace:
    """Adds functions, files and lines to the stack traces in a log, given as text or as a path.

    binaries:     programs, libraries or kernels, or folders of them
    maps:         a copy of the process's /proc/PID/maps, for bare addresses
    sysroot:      a folder to look for the log's files under
    source_maps:  where source folders have moved to, as {old: new}
    context:      have the text show each frame's source line, and so many on either side
    """
    name, text = read_text(log, "the log")
    folders = as_tuple(debug_dirs)
    moves = [f"{old}={new}" for old, new in dict(source_maps or {}).items()]
    with Symbolizer(debug_dirs=folders, demangle=demangle, arch=arch) as symbolizer:
        return Trace(*symbolizer._call(
            _native.trace, log=text, name=name, binaries=as_tuple(binaries), maps=maps,
            sysroot=sysroot, source_maps=moves, context=context, debug_dirs=folders))
