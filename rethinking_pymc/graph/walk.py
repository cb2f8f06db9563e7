"""What depends on what in a model's graph."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from pymc.distributions.distribution import SymbolicRandomVariable
from pymc.distributions.truncated import TruncatedRV
from pytensor.graph.basic import Variable
from pytensor.graph.replace import graph_replace
from pytensor.graph.traversal import ancestors, walk
from pytensor.scalar import Cast
from pytensor.tensor.elemwise import DimShuffle, Elemwise
from pytensor.tensor.random.op import RandomVariable
from pytensor.tensor.subtensor import AdvancedSubtensor, indices_from_subtensor
from pytensor.tensor.type import TensorType

from rethinking_pymc.graph.kernels import COUNTS_TRIALS, passes_through, reads_only_shape


def operation(variable: Variable) -> Any:
    """What made the variable, if anything did; if it acts on each element, the scalar operation."""
    op = variable.owner.op if variable.owner else None
    return op.scalar_op if isinstance(op, Elemwise) else op


def is_random(variable: Variable) -> bool:
    random = isinstance(operation(variable), RandomVariable | SymbolicRandomVariable)
    return random and isinstance(variable.type, TensorType)


def size_of(random: Variable) -> Variable | None:
    """The input that sets a random variable's shape, if it has one."""
    op = random.owner.op
    if isinstance(op, SymbolicRandomVariable) and op.extended_signature is None:
        size = random.owner.inputs[1] if isinstance(op, TruncatedRV) else None
    else:
        size = op.size_param(random.owner)
    return size if size is not None and isinstance(size.type, TensorType) else None


def parents(variable: Variable) -> list[Variable]:
    """The tensors whose values, not just shapes, go directly into this variable."""
    if (node := variable.owner) is None:
        return []
    size = size_of(variable) if is_random(variable) else None
    return [
        parent
        for position, parent in enumerate(node.inputs)
        if hasattr(parent.type, "dtype")
        and parent is not size
        and not reads_only_shape(node, position)
    ]


def sources(variables: Iterable[Variable], stop: Collection[Variable] = ()) -> list[Variable]:
    """The variables and all whose values flow into them, looking no further back than `stop`."""
    stop = set(stop)
    return list(walk(variables, lambda variable: [] if variable in stop else parents(variable)))


def unwrapped(variable: Variable) -> Variable:
    """The variable behind any casts, views and added axes."""
    while (node := variable.owner) is not None and (
        passes_through(node) or isinstance(operation(variable), DimShuffle | Cast)
    ):
        variable = node.inputs[0]
    return variable


def replaced(variables: Sequence[Variable], new: Mapping[Variable, Variable]) -> list[Variable]:
    """Copies of the variables that depend on the values of `new` in place of its keys."""
    used = {old: new[old] for old in ancestors(variables, blockers=new) if old in new}
    inner = [variable for variable in variables if variable not in used]
    rebuilt = iter(graph_replace(inner, used, strict=False) if used and inner else inner)
    return [used[variable] if variable in used else next(rebuilt) for variable in variables]


def lookups(variables: Iterable[Variable]) -> Iterator[tuple[Variable, Variable, int]]:
    """Each `table[codes]` among the variables, as (codes, table, axis of the table)."""
    for variable in variables:
        if (node := variable.owner) is not None and isinstance(node.op, AdvancedSubtensor):
            for axis, index in enumerate(indices_from_subtensor(node.inputs[1:], node.op.idx_list)):
                if isinstance(index, Variable) and "int" in index.dtype:
                    yield unwrapped(index), node.inputs[0], axis


def trials(variables: Iterable[Variable]) -> list[Variable]:
    """What serves as the number of trials in a binomial or one of its kin."""
    return [
        unwrapped(parents(variable)[0])
        for variable in variables
        if is_random(variable) and getattr(variable.owner.op, "name", None) in COUNTS_TRIALS
    ]
