"""LLVM IR, MLIR and Paddle's IR in one model: read, walk, print and compare it, with no compiler.

    program = strata.ir.read(text)
    calls = [operation for operation in program.walk() if operation.name == "call"]
    print(strata.ir.diff(text, other_text))

A program has operations. An operation has operands, results, successors and regions; a region has
blocks; a block has arguments and operations. An LLVM function is an operation with one region.
"""
from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from . import _native
from ._calls import Resource, call, call_briefly
from ._paths import read_text
from ._types import Text
from .reports import IrDiff
from .reports._report import Printer, abridge

__all__ = ["Block", "Operation", "Program", "Region", "Use", "Value", "diff", "read"]

_PartT = TypeVar("_PartT", bound="_Part")


class Program:
    """What `read` gives. It never changes, and `str()` prints it in the form that was read."""

    def __init__(self, name: str, text: bytes) -> None:
        self.name = name
        self._resource = Resource("program", _native.ir_read, name=name, text=text)
        form, self._body = _native.ir_program(self._resource.get())
        self.form = form
        """One of "llvm", "mlir", "pir", "pir-2023" and "machine"."""

    @property
    def operations(self) -> list[Operation]:
        """The outermost ones."""
        return Block(self, self._body).operations

    def walk(self) -> Iterator[Operation]:
        """Every operation, in the order of the text."""
        return (Operation(self, number) for number in _native.ir_walk(self._resource.get(), 0))

    def text(self, *, function: str | None = None, slice: str | None = None,
             renumber: bool = False) -> str:
        """The program, or a part of it.

        function:  only this one, by its name or a unique part of that
        slice:     only what the value of this name, such as "%17", depends on
        renumber:  give values and labels canonical names
        """
        return call(_native.ir_print, program=self._resource.get(), function=function, slice=slice,
                    renumber=renumber)[0]

    def verify(self) -> None:
        """Raises BadInputError if a name is used but not defined, or an operand's type is wrong."""
        call(_native.ir_verify, program=self._resource.get())

    def diff(self, other: Program | Text, *, function: str | None = None,
             context: int = 3) -> IrDiff:
        """Compares it with a later one, as `strata.ir.diff` does."""
        return diff(self, other, function=function, context=context)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<strata.ir.Program {self.name!r}, {self.form}>"

    def _repr_pretty_(self, printer: Printer, is_cycle: bool) -> None:
        printer.text(abridge(self.text()))


@dataclass(frozen=True, repr=False)
class _Part:
    """Two are equal if they are the same part of the same program."""

    program: Program
    _number: int

    def _key(self) -> tuple[_native.Handle, int]:
        return self.program._resource.get(), self._number

    def _each(self, kind: type[_PartT], numbers: list[int]) -> list[_PartT]:
        return [kind(self.program, number) for number in numbers]

    def _one(self, kind: type[_PartT], number: int) -> _PartT | None:
        return kind(self.program, number) if number else None

    def _chain(self, number: int, next_of: Callable[[_native.Handle, int], int]) -> list[int]:
        handle, numbers = self.program._resource.get(), []
        while number:
            numbers.append(number)
            number = next_of(handle, number)
        return numbers


class Operation(_Part):
    """An instruction, a function or a global. `str()` prints it, with its regions."""

    @property
    def name(self) -> str:
        """Such as "arith.addi" or "pd_op.add"; in LLVM IR "add", "define" or "global"."""
        return _native.ir_operation(*self._key())[0]

    @property
    def symbol(self) -> str | None:
        """The name of the function or global that it defines, without its `@`."""
        return _native.ir_operation(*self._key())[1] or None

    @property
    def line(self) -> int:
        """Where it was read, from 1."""
        return _native.ir_operation(*self._key())[2]

    @property
    def block(self) -> Block:
        """The one that holds it."""
        return Block(self.program, _native.ir_operation(*self._key())[3])

    @property
    def parent(self) -> Operation | None:
        """The operation that it is inside."""
        return self.block.region.operation

    @property
    def regions(self) -> list[Region]:
        first = _native.ir_operation(*self._key())[5]
        return self._each(Region, self._chain(first, lambda *key: _native.ir_region(*key)[1]))

    @property
    def operands(self) -> list[Value]:
        """LLVM's constants and globals are only text, and are not among them."""
        return self._each(Value, _native.ir_operation(*self._key())[6])

    @property
    def results(self) -> list[Value]:
        return self._each(Value, _native.ir_operation(*self._key())[7])

    @property
    def successors(self) -> list[Block]:
        """The blocks that it may branch to."""
        return self._each(Block, _native.ir_operation(*self._key())[8])

    @property
    def attributes(self) -> dict[str, str]:
        """A string's content, or else the text. Only generic MLIR and Paddle's IR have them."""
        return dict(_native.ir_attributes(*self._key()))

    def walk(self) -> Iterator[Operation]:
        """Every operation inside it, in the order of the text."""
        return (Operation(self.program, number) for number in _native.ir_walk(*self._key()))

    def __str__(self) -> str:
        handle, number = self._key()
        return call_briefly(_native.ir_print, program=handle, operation=number)[0].strip()

    def __repr__(self) -> str:
        symbol = f" @{self.symbol}" if self.symbol else ""
        return f"<Operation {self.name}{symbol}, line {self.line}>"


class Region(_Part):
    """The body of a function, a loop or a branch."""

    @property
    def operation(self) -> Operation | None:
        """The one that has it; None for the program's own."""
        return self._one(Operation, _native.ir_region(*self._key())[0])

    @property
    def blocks(self) -> list[Block]:
        first = _native.ir_region(*self._key())[2]
        return self._each(Block, self._chain(first, lambda *key: _native.ir_block(*key)[1]))

    def __repr__(self) -> str:
        return f"<Region, blocks: {len(self.blocks)}>"


class Block(_Part):
    """Operations that run in order."""

    @property
    def region(self) -> Region:
        return Region(self.program, _native.ir_block(*self._key())[0])

    @property
    def operations(self) -> list[Operation]:
        first = _native.ir_block(*self._key())[2]
        return self._each(Operation, self._chain(first, lambda *key: _native.ir_operation(*key)[4]))

    @property
    def arguments(self) -> list[Value]:
        return self._each(Value, _native.ir_block(*self._key())[3])

    def __repr__(self) -> str:
        return f"<Block, operations: {len(self.operations)}>"


class Value(_Part):
    """An operation's result, or a block's argument."""

    @property
    def name(self) -> str:
        """As it was read, such as "%17"."""
        return _native.ir_value(*self._key())[0]

    @property
    def type(self) -> str | None:
        """None where the text does not state it."""
        return _native.ir_value(*self._key())[1]

    @property
    def operation(self) -> Operation | None:
        """The one whose result it is."""
        return self._one(Operation, _native.ir_value(*self._key())[2])

    @property
    def block(self) -> Block | None:
        """The one whose argument it is."""
        return self._one(Block, _native.ir_value(*self._key())[3])

    @property
    def uses(self) -> list[Use]:
        first = _native.ir_value(*self._key())[4]
        return self._each(Use, self._chain(first, lambda *key: _native.ir_use(*key)[2]))

    def __repr__(self) -> str:
        return f"<Value {self.name}: {self.type}>" if self.type else f"<Value {self.name}>"


class Use(_Part):
    """One operand of one operation."""

    @property
    def operation(self) -> Operation:
        return Operation(self.program, _native.ir_use(*self._key())[0])

    @property
    def index(self) -> int:
        """Its place among the operands."""
        return _native.ir_use(*self._key())[1]

    def __repr__(self) -> str:
        return f"<Use, operand {self.index} of {self.operation!r}>"


def read(source: Text, *, name: str = "<string>") -> Program:
    """Reads IR from text or a path, and recognises its form. `name` is for messages about text.

    What is damaged is kept as text, with a warning that points at it.
    """
    return Program(*read_text(source, name))


def diff(before: Program | Text, after: Program | Text, *, function: str | None = None,
         context: int = 3) -> IrDiff:
    """Compares two programs by structure, and ignores the names of values and debug information.

    function:  compare only this one
    context:   the unchanged lines to keep around a change
    """
    first = before if isinstance(before, Program) else read(before, name="before")
    second = after if isinstance(after, Program) else read(after, name="after")
    return IrDiff(*call(_native.ir_diff, before=first._resource.get(), before_name=first.name,
                        after=second._resource.get(), after_name=second.name, function=function,
                        context=context))
