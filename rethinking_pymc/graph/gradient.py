"""The chain rule over a program's operations.

PyTensor derives the gradient of each kind of operation, once in a process. Asking it for that of a
whole model, each time, takes longer than all the rest of a small fit.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import pytensor
import pytensor.tensor as pt
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.tensor.elemwise import CAReduce, DimShuffle, Elemwise
from pytensor.tensor.math import Dot
from pytensor.tensor.subtensor import AdvancedSubtensor, Subtensor

from rethinking_pymc.graph.formula import Call, Formula
from rethinking_pymc.graph.kernels import reads_only_shape

type Flags = tuple[bool, ...]
type Pullback = tuple[Formula, list[int]]  # and the input that each of its results belongs to

_COMMON = (Elemwise, DimShuffle, CAReduce, Subtensor, AdvancedSubtensor, Dot)
_PULL_ON_TOTAL = Formula([], [pt.constant(1.0, dtype="float64")])


class Visit(NamedTuple):
    """An operation on the way to the total, with the slots of its inputs and outputs."""

    node: Apply
    reads: Sequence[int]
    writes: Sequence[int]


def gradient(
    total: int,
    inputs: Mapping[Variable, int],
    visits: Sequence[Visit],
    varies: Sequence[bool],
    use: Callable[[Formula, Sequence[int]], list[int]],
) -> list[int]:
    """The slots of the total's gradient, one for each input. `use` adds a formula to the program.

    A slot's *pull* is the gradient of the total with respect to it.
    """
    pulls = {total: use(_PULL_ON_TOTAL, [])[0]}
    for node, reads, writes in reversed(visits):
        # Equal nodes share their slots. Taking a pull out keeps it from being passed on twice.
        later = [pulls.pop(slot, None) for slot in writes]
        known = [pull for pull in later if pull is not None]
        if not known or not any(wanted := _wanted(node, [varies[slot] for slot in reads])):
            continue
        formula, positions = _pullback(node, wanted, tuple(pull is not None for pull in later))
        for position, pull in zip(positions, use(formula, [*reads, *writes, *known]), strict=True):
            if (slot := reads[position]) in pulls:
                [pull] = use(_addition(node.inputs[position].type), [pulls[slot], pull])
            pulls[slot] = pull
    return [
        pulls[slot] if slot in pulls else use(Formula([v], [v.zeros_like()]), [slot])[0]
        for v, slot in inputs.items()
    ]


def _wanted(node: Apply, varies: Sequence[bool]) -> Flags:
    return tuple(
        varies[i] and "float" in getattr(v.type, "dtype", "") and not reads_only_shape(node, i)
        for i, v in enumerate(node.inputs)
    )


def _pullback(node: Apply, wanted: Flags, pulled: Flags) -> Pullback:
    """From a node's inputs, its outputs and the pulls on those, the pulls on the wanted inputs."""
    if isinstance(node.op, Call):
        return _remembered(node.op.formula, wanted, pulled)
    inputs, outputs = tuple(v.type for v in node.inputs), tuple(v.type for v in node.outputs)
    if _holds_no_data(node.op):
        return _remembered(_shared_operation(node.op, inputs, outputs), wanted, pulled)
    stand_ins = [v.clone() if isinstance(v, Constant) else v.type() for v in node.inputs]
    return _derived(_one_operation(node.op, stand_ins, outputs), wanted, pulled)


def _holds_no_data(op: Any) -> bool:
    """A user's own operation might hold data that its test of equality overlooks."""
    module = type(getattr(op, "scalar_op", op)).__module__
    return isinstance(op, _COMMON) and module.startswith("pytensor.")


@functools.lru_cache(maxsize=2048)
def _shared_operation(op: Any, inputs: tuple[Any, ...], outputs: tuple[Any, ...]) -> Formula:
    return _one_operation(op, [kind() for kind in inputs], outputs)


def _one_operation(op: Any, stand_ins: Sequence[Variable], outputs: Sequence[Any]) -> Formula:
    return Formula(stand_ins, Apply(op, stand_ins, [kind() for kind in outputs]).outputs)


def _derived(forward: Formula, wanted: Flags, pulled: Flags) -> Pullback:
    pulls = {v: v.type() for v, has in zip(forward.results, pulled, strict=True) if has}
    positions = [position for position, is_wanted in enumerate(wanted) if is_wanted]
    found = pytensor.grad(
        None,
        [forward.arguments[position] for position in positions],
        known_grads=pulls,
        disconnected_inputs="ignore",
        return_disconnected="none",
    )
    results = {i: pull for i, pull in zip(positions, found, strict=True) if pull is not None}
    arguments = [*forward.arguments, *forward.results, *pulls.values()]
    return Formula(arguments, list(results.values())), list(results)


_remembered = functools.lru_cache(maxsize=2048)(_derived)


@functools.lru_cache(maxsize=256)
def _addition(kind: Any) -> Formula:
    first, second = kind(), kind()
    return Formula([first, second], [first + second])
