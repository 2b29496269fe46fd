"""The reference interpreter. `values` describes its arguments and results, and `faults` its exceptions."""

from collections.abc import Collection, Container, Iterator, Sequence
from contextlib import contextmanager

from fuzzer.ir.core import Block, Module, Operation
from fuzzer.ir.types import FunctionType, ShapedType, Type
from fuzzer.semantics import (  # noqa: F401 (Importing a dialect declares its ops.)
    affine,
    arith,
    bufferization,
    builtin,
    cf,
    func,
    index,
    linalg,
    math,
    memref,
    packing,
    printing,
    scf,
    tensor,
    tosa,
    transfers,
    ub,
    vector,
)
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.machine import MALFORMED_OP_ERRORS, ExecutionObserver, InterpreterOptions, Machine
from fuzzer.semantics.memory import IterationOrder, View
from fuzzer.semantics.values import MAX_ELEMENTS, Datum, Indefinite, make_use_fault

DEFAULT_FUEL = 100_000


class Interpreter:
    """Executes the functions of `module`, which must not be modified. Later calls reuse the plans of earlier ones.

    - `loose_ops`: the float ops that may be reassociated, as if they had the `reassoc` flag.
    - `has_mlir22_enums`: atomic and `affine.parallel` kinds are numbered as in MLIR 22. Otherwise, a kind with another
      meaning in MLIR 19 is unsupported.
    - `speculating`: for the output of a pass. A pure op whose precondition fails, such as `tensor.extract` out of
      bounds, returns poison instead of raising UndefinedBehaviour, since MLIR may hoist it above its guard. Behavior
      that is documented as invalid but works once lowered, such as a self-overlapping layout, is allowed.
    - `order`: parallel iterations run "forward" or "backward" without race detection, to show the effect of a race.
    - `observer(op, operands, results)`: called after each op except terminators. Its result replaces `results`.
    """

    def __init__(
        self,
        module: Module,
        *,
        loose_ops: Container[Operation] = (),
        has_mlir22_enums: bool = False,
        speculating: bool = False,
        order: IterationOrder = None,
        observer: ExecutionObserver | None = None,
    ) -> None:
        self._machine = Machine(module, InterpreterOptions(loose_ops, has_mlir22_enums, speculating, order, observer))

    def call(self, name: str, args: Sequence[Datum] = (), fuel: int = DEFAULT_FUEL) -> list[Datum]:
        """Call `name` with reinitialized globals. Each executed op and computed element costs about one `fuel`."""
        machine = self._machine
        machine.reset(fuel)
        with _convert_errors_to_faults():
            function = machine.lookup_symbol(name, machine.module)
            if function.regions and function.regions[0].blocks and len(args) != len(function.body.args):
                raise Unsupported("wrong number of arguments")
            results = func.call_function(machine, function, args)
            types = function.get_prop("function_type", FunctionType).results
            for value, type in zip(results, types, strict=True):
                if isinstance(value, Indefinite) and isinstance(type, ShapedType):
                    raise make_use_fault(value, type.kind)
            return results

    def get_global_view(self, name: str) -> View:
        """Return the `memref.global` called `name`, in its state after the last call."""
        machine = self._machine
        remaining_fuel, machine.fuel = machine.fuel, MAX_ELEMENTS
        try:
            with _convert_errors_to_faults():
                return memref.get_global_view(machine, machine.lookup_symbol(name, machine.module))
        finally:
            machine.fuel = remaining_fuel

    @property
    def printed(self) -> list[tuple[Datum, Type]]:
        """The operands of each `vector.print` in the last call."""
        return [item for item in self.stdout if not isinstance(item, str)]

    @property
    def stdout(self) -> list[str | tuple[Datum, Type]]:
        """The entries of `printed`, with the strings and the punctuation between them."""
        return self._machine.stdout

    @property
    def entered_blocks(self) -> Collection[Block]:
        """The blocks that the last call entered."""
        return self._machine.entered_blocks.keys()

    @property
    def fuel(self) -> int:
        """The fuel that remained after the last call."""
        return self._machine.fuel


@contextmanager
def _convert_errors_to_faults() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise Unsupported("calls and regions nested too deeply") from None
    except MALFORMED_OP_ERRORS as error:
        raise Unsupported("unexpected form of a function, branch or global") from error
