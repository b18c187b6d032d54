"""What every report has: text, HTML and JSON, and attributes that are read from the JSON."""
import json
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, get_type_hints

from ._html import html_of
from ._record import fields_of

# More would make a notebook slow to show and to save. It saves the text beside the HTML.
NOTEBOOK_LINES = 2000


class Printer(Protocol):
    """IPython's."""

    def text(self, text: str, /) -> None: ...


class Report:
    """What a command prints. It depends on no input, never changes, and can be pickled."""

    def __init__(self, text: str, colored: str, json_text: str) -> None:
        self._text, self._colored, self._json = text, colored, json_text

    def text(self, *, color: bool = False) -> str:
        """What the command prints, as `str()` gives it, or with a terminal's colours."""
        return self._colored if color else self._text

    def json(self) -> str:
        """What the command prints with --json."""
        return self._json

    def html(self) -> str:
        """The text in colour, as one `<pre>` element that needs no style sheet."""
        return html_of(self._colored)

    @cached_property
    def _members(self) -> Any:
        return json.loads(self._json)

    def _describe(self) -> str:
        raise NotImplementedError

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._describe()}>"

    def _repr_html_(self) -> str | None:
        return html_of(abridge(self._colored, "\x1b[m\x1b[2m")) if self._text else None

    def _repr_pretty_(self, printer: Printer, is_cycle: bool) -> None:
        printer.text(abridge(self._text) or repr(self))

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *get_type_hints(type(self))})

    if not TYPE_CHECKING:
        def __getattr__(self, name: str) -> object:
            if name not in (fields := fields_of(type(self))):
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            key, decode = fields[name]
            value = vars(self)[name] = decode(self._members.get(key))
            return value


def abridge(text: str, style: str = "") -> str:
    """What a notebook shows of a text. `style` starts the line that stands for the rest."""
    lines = text.rstrip("\n").split("\n", NOTEBOOK_LINES)
    if len(lines) > NOTEBOOK_LINES:
        rest = lines[-1].count("\n") + 1
        lines[-1] = f"{style}… and {count(rest, 'more line')}, which print() shows"
    return "\n".join(lines)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
