"""Small graphs that many models share, such as a Normal's log density, built and planned once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pytensor.graph.basic import Apply, Variable
from pytensor.graph.op import Op


@dataclass(eq=False)
class Formula:
    """`results` in terms of the stand-ins in `arguments`."""

    arguments: Sequence[Variable]
    results: Sequence[Variable]
    plans: dict[tuple[bool, ...], Any] = field(default_factory=dict)  # by which are batched


class Call(Op):
    """One node that stands for all that `build` would make of its inputs.

    Only a `Program` can run it. For PyTensor's own use, write it out with `spelled_out`.
    """

    def __init__(self, build: Callable[..., Variable], arguments: Sequence[Variable]) -> None:
        self.build = build
        self.formula = Formula(arguments, [build(*arguments)])

    def make_node(self, *inputs: Variable) -> Apply:
        kind = self.formula.results[0].type
        return Apply(self, inputs, [kind.make_variable()])

    def perform(self, node: Apply, inputs: Any, output_storage: Any) -> None:
        raise NotImplementedError("PyTensor cannot run a Call. Pass it through spelled_out.")


def spelled_out(variable: Variable) -> Variable:
    """The same value in PyTensor's own operations, if it is the result of a `Call`."""
    node = variable.owner
    return node.op.build(*node.inputs) if node and isinstance(node.op, Call) else variable
