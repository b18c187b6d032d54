"""The types of arguments. Options are named as the commands' are."""
from collections.abc import Iterable
from os import PathLike
from typing import Literal, TypeAlias, TypedDict

Path: TypeAlias = str | bytes | PathLike[str] | PathLike[bytes]
Paths: TypeAlias = Path | Iterable[Path]
Text: TypeAlias = str | bytes | PathLike[str]
Names: TypeAlias = Literal["short", "full"]


class BuildOptions(TypedDict, total=False):
    """How to get the code of a source file or a project."""

    cpu: str | None
    opt: int | str | None
    compiler: Path | None
    flags: str | Iterable[str] | None
    safety_checks: bool
    built: bool | None


class ViewOptions(BuildOptions, total=False):
    """Also which layer to show, and how."""

    view: Literal["asm", "il", "ir", "ir-opt", "remarks", "machine", "passes"]
    style: Literal["enhanced", "plain"]
    debug_info: Literal["minimal", "full"]
    syntax: Literal["intel", "att"]
    remark_kinds: str | Iterable[str] | None
    remark_pass: str | None
