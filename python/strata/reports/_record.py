"""Typed values from the library's JSON, which leaves out what is unknown, false, zero or empty."""
import dataclasses
from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

Decoder = Callable[[Any], Any]

# The members whose names Python keeps for itself.
RENAMED = {"pass_name": "pass"}
BRIEF_LIST = 3


class Record:
    """A subclass is a frozen dataclass, whose fields are members of an object of JSON."""

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True, repr=False)(cls)
        setattr(cls, "__hash__", Record.__hash__)

    def __hash__(self) -> int:
        return hash(tuple(value for value in vars(self).values() if not isinstance(value, list)))

    def __repr__(self) -> str:
        shown = (f"{name}={_abridge(name, value)}" for name, value in vars(self).items()
                 if not (value is None or value is False or value == []))
        return f"{type(self).__name__}({', '.join(shown)})"


def _abridge(name: str, value: object) -> str:
    if isinstance(value, list) and len(value) > BRIEF_LIST:
        return f"[…{len(value)} items]"
    return hex(value) if name == "address" and isinstance(value, int) else repr(value)


@cache
def fields_of(kind: type) -> dict[str, tuple[str, Decoder]]:
    """For each annotated attribute, the member of JSON that has it, and how to read that."""
    return {name: (RENAMED.get(name, name), decoder_for(hint))
            for name, hint in get_type_hints(kind).items()}


def decoder_for(hint: Any) -> Decoder:
    """The decoder is given None for a member that is absent."""
    if isinstance(hint, UnionType):
        present = decoder_for(get_args(hint)[0])
        return lambda value: None if value is None else present(value)
    if get_origin(hint) is list:
        item = decoder_for(get_args(hint)[0])
        return lambda values: [item(value) for value in values or ()]
    if hint is int:
        # An address is a string, since JSON's numbers lose those above 2**53.
        return lambda value: int(value, 16) if isinstance(value, str) else value or 0
    if hint is bytes:
        return lambda digits: bytes.fromhex(digits or "")
    if issubclass(hint, Record):
        fields = fields_of(hint).values()
        return lambda members: hint(*[decode((members or {}).get(key)) for key, decode in fields])
    return lambda value: hint() if value is None else hint(value)
