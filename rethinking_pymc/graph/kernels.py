"""What each PyTensor operation does in NumPy, for many draws at once.

A *batched* value has one more axis than its variable, in front, with an entry for each draw.
Common operations act on the whole batch. Any other runs PyTensor's own code draw by draw.
"""

import functools
import pkgutil
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pytensor
import pytensor.scalar as ps
from pymc.logprob.utils import CheckParameterValue
from pytensor.compile.ops import DeepCopyOp, TypeCastingOp
from pytensor.conditional.op import IfElse
from pytensor.graph.basic import Apply
from pytensor.graph.op import HasInnerGraph
from pytensor.raise_op import CheckAndRaise
from pytensor.tensor import basic, elemwise, extra_ops, subtensor
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.math import Dot
from pytensor.tensor.random.op import RandomVariable
from pytensor.tensor.shape import Reshape, Shape, Shape_i, SpecifyShape

type Kernel = Callable[..., Any]

# Distributions whose first parameter is a number of trials.
COUNTS_TRIALS = {"binomial", "beta_binomial", "multinomial", "dirichlet_multinomial"}


class Randomness(NamedTuple):
    """Stands in for every random generator of a graph."""

    rng: np.random.Generator
    draws: int


def widen(value: Any) -> Any:
    """Numbers as 64-bit arrays, so that no result depends on the dtype of a column."""
    if not isinstance(value, np.ndarray | np.generic | int | float):
        return value
    value = np.asarray(value)
    return value.astype(_wide(value.dtype), copy=False)


def _wide(dtype: Any) -> Any:
    return {"f": np.float64, "i": np.int64, "u": np.int64}.get(np.dtype(dtype).kind, dtype)


def passes_through(node: Apply) -> bool:
    """Whether the node hands on its first input unchanged."""
    same = TypeCastingOp | DeepCopyOp | SpecifyShape
    return isinstance(node.op, same | basic.ScalarFromTensor | basic.TensorFromScalar)


def reads_only_shape(node: Apply, position: int) -> bool:
    """Whether the values of the node's input at `position` make no difference to it."""
    fills = isinstance(getattr(node.op, "scalar_op", None), ps.Second) and position == 0
    return fills or isinstance(node.op, Shape | Shape_i)


def kernel(node: Apply, batched: Sequence[bool]) -> Kernel:
    """A function from the node's input values to its output, or to a list of several."""
    if (vectorised := _vectorised(node.op, node, batched)) is not None:
        return vectorised
    perform = _compiled(node) if isinstance(node.op, HasInnerGraph) else _performed(node)
    return _draw_by_draw(perform, batched)


@functools.singledispatch
def _vectorised(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel | None:
    return None


def _draw_by_draw(perform: Kernel, batched: Sequence[bool]) -> Kernel:
    def run(*values: Any) -> Any:
        if any(batched):
            columns = [_per_draw(v) for v, many in zip(values, batched, strict=True) if many]
            each = [perform(*_fill(values, batched, draw)) for draw in zip(*columns, strict=True)]
            results = [_gather(column) for column in zip(*each, strict=True)]
        else:
            results = perform(*values)
        return widen(results[0]) if len(results) == 1 else [widen(r) for r in results]

    return run


def _per_draw(value: Any) -> Any:
    return value.rng.spawn(value.draws) if isinstance(value, Randomness) else value


def _fill(values: Sequence[Any], batched: Sequence[bool], draw: Sequence[Any]) -> list[Any]:
    rest = iter(draw)
    return [next(rest) if many else value for value, many in zip(values, batched, strict=True)]


def _gather(column: Sequence[Any]) -> Any:
    if isinstance(column[0], np.random.Generator):
        return Randomness(column[0], len(column))
    return np.array(column)


def _performed(node: Apply) -> Kernel:
    def perform(*values: Any) -> list[Any]:
        cells: list[list[Any]] = [[None] for _ in node.outputs]
        node.op.perform(node, [np.asarray(v) if np.isscalar(v) else v for v in values], cells)
        return [cell[0] for cell in cells]

    return perform


def _compiled(node: Apply) -> Kernel:
    """A loop whose length differs from draw to draw is the one thing worth compiling."""
    inputs = [variable.type() for variable in node.inputs]
    outputs = node.op.make_node(*inputs).outputs
    return pytensor.function(inputs, outputs, allow_input_downcast=True, on_unused_input="ignore")


def _log1mexp(x: np.ndarray) -> np.ndarray:
    return np.where(x < -np.log(2), np.log1p(-np.exp(x)), np.log(-np.expm1(x)))


# PyTensor names no function for these; for Sigmoid, one whose import takes longer than a fit.
_OUR_OWN: dict[type, Kernel] = {
    ps.Clip: np.clip,
    ps.Identity: np.asarray,
    ps.Log1mexp: _log1mexp,
    ps.Sigmoid: lambda x: 1 / (1 + np.exp(-1.0 * x)),
    ps.Softplus: lambda x: np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x))),
}
_named = functools.cache(pkgutil.resolve_name)


@_vectorised.register(ps.ScalarOp)
def _scalar(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel | None:
    if isinstance(op, ps.Cast):
        dtype = _wide(op.o_type.dtype)
        return lambda x: np.asarray(x, dtype=dtype)
    if isinstance(op, ps.Second):
        drop = int(batched[0])
        return lambda x, y: np.broadcast_to(y, np.broadcast_shapes(x.shape[drop:], y.shape))
    if type(op) in _OUR_OWN or not getattr(op, "nfunc_spec", None):
        return _OUR_OWN.get(type(op))
    name, arity, _ = op.nfunc_spec
    function = _named(name if "." in name else f"numpy.{name}")
    if len(node.inputs) != arity:
        return lambda *values: functools.reduce(function, values)
    # NumPy would keep to the inputs' kind: to it, the reciprocal of the integer 2 is 0.
    kinds = ["bif".index(np.dtype(_wide(v.dtype)).kind) for v in (*node.outputs, *node.inputs)]
    if isinstance(function, np.ufunc) and kinds[0] > max(kinds[1:]):
        dtype = _wide(node.outputs[0].dtype)
        return lambda *values: function(*(np.asarray(x) + dtype(0) for x in values))
    return function


@_vectorised.register(elemwise.Elemwise)
def _elemwise(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel | None:
    # Operands have equally many axes, so NumPy lines up a batch axis unaided.
    return _scalar(op.scalar_op, node, batched)


@_vectorised.register(elemwise.DimShuffle)
def _dimshuffle(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel:
    lead = int(batched[0])
    axes = [*range(lead), *(axis + lead for axis in (*op.shuffle, *op.drop))]
    kept = [None if axis == "x" else slice(None) for axis in op.new_order]
    index = (*[slice(None)] * lead, *kept, *[0] * len(op.drop))
    if axes == sorted(axes):
        return lambda x: x[index]
    return lambda x: x.transpose(axes)[index]


@_vectorised.register(elemwise.CAReduce)
def _reduce(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel | None:
    if not getattr(op.scalar_op, "nfunc_spec", None):
        return None
    reduce = getattr(np, op.scalar_op.nfunc_spec[0]).reduce
    axes = range(node.inputs[0].ndim) if op.axis is None else op.axis
    shifted, dtype = tuple(axis + batched[0] for axis in axes), _wide(node.outputs[0].dtype)
    return lambda x: reduce(x, shifted, dtype)


@_vectorised.register(Shape)
def _shape(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel:
    return lambda x: np.array(x.shape[batched[0] :], dtype=np.int64)


@_vectorised.register(Shape_i)
def _length(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel:
    return lambda x: np.int64(x.shape[op.i + batched[0]])


@_vectorised.register(Reshape)
def _reshape(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel | None:
    return (lambda x, size: x.reshape(len(x), *size)) if list(batched) == [True, False] else None


@_vectorised.register(basic.Alloc)
def _alloc(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel | None:
    if not batched[0] or any(batched[1:]):
        return None
    index = (slice(None), *[None] * (node.outputs[0].ndim - node.inputs[0].ndim))
    return lambda x, *size: np.broadcast_to(x[index], (len(x), *size))


def _all_batched(values: Sequence[Any], batched: Sequence[bool]) -> list[np.ndarray]:
    draws = len(values[list(batched).index(True)])
    return [v if b else np.repeat(v[None], draws, 0) for v, b in zip(values, batched, strict=True)]


@_vectorised.register(basic.MakeVector)
def _make_vector(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel | None:
    return (lambda *values: np.array(_all_batched(values, batched)).T) if any(batched) else None


@_vectorised.register(basic.Join)
def _join(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel | None:
    if not any(batched):
        return None
    return lambda *values: np.concatenate(_all_batched(values, batched), op.axis + 1)


@_vectorised.register(extra_ops.CumOp)
def _cumulate(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel:
    cumulate = np.cumsum if op.mode == "add" else np.cumprod
    return lambda x: cumulate(x, op.axis + batched[0])


@_vectorised.register(subtensor.Subtensor)
@_vectorised.register(subtensor.AdvancedSubtensor)
def _index(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel | None:
    advanced = isinstance(op, subtensor.AdvancedSubtensor)
    # NumPy would move index arrays with a slice between them in front of the batch axis.
    if not batched[0] or any(batched[1:]) or (advanced and op.non_consecutive_adv_indexing(node)):
        return None
    return lambda x, *at: x[:, *subtensor.unflatten_index_variables(at, op.idx_list)]


@_vectorised.register(subtensor.IncSubtensor)
def _assign(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel | None:
    if not any(batched[:2]) or any(batched[2:]):
        return None

    def run(x: np.ndarray, y: np.ndarray, *at: Any) -> np.ndarray:
        x, y = _all_batched((x, y), batched[:2])
        x = x.copy()
        index = (slice(None), *subtensor.unflatten_index_variables(at, op.idx_list))
        y = y[:, *[None] * (x[index].ndim - y.ndim)]
        x[index] = y if op.set_instead_of_inc else x[index] + y
        return x

    return run


@_vectorised.register(Dot)
def _dot(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel:
    def run(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        # One matrix product for the batch is far quicker than a vector product for each draw.
        if x.ndim == 2 and y.ndim == 3 and y.shape[2] == 1:
            return (y[:, :, 0] @ x.T)[:, :, None]
        if x.ndim == 3 and y.ndim == 2 and x.shape[1] == 1:
            return (x[:, 0] @ y)[:, None]
        return x @ y

    return run


@_vectorised.register(Blockwise)
def _blockwise(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel | None:
    return _dot(op, node, batched) if isinstance(op.core_op, Dot) else None


@_vectorised.register(IfElse)
def _if_else(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel:
    def choose(condition: Any, *branches: Any) -> Any:
        return branches[: op.n_outs] if condition else branches[op.n_outs :]

    return _draw_by_draw(choose, batched)


@_vectorised.register(CheckAndRaise)
def _check(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel:
    new_axes = (..., *[None] * node.outputs[0].ndim)
    only_conditions_batched = any(batched[1:]) and not batched[0]

    def run(value: np.ndarray, *conditions: np.ndarray) -> np.ndarray:
        valid = functools.reduce(np.logical_and, conditions)
        if only_conditions_batched:
            value = np.broadcast_to(value, valid.shape + value.shape)
        if valid.all():
            return value
        if isinstance(op, CheckParameterValue) and op.can_be_replaced_by_ninf:
            return np.where(valid[new_axes], value, -np.inf)
        raise op.exc_type(op.msg)

    return run


@_vectorised.register(RandomVariable)
def _random(op: Any, node: Apply, batched: Sequence[bool]) -> Kernel:
    def run(source: Randomness, size: Any, *parameters: np.ndarray) -> list[Any]:
        if size is None:
            described = zip(parameters, batched[2:], op.ndims_params, strict=True)
            size = np.broadcast_shapes(*(p.shape[b : p.ndim - core] for p, b, core in described))
        if op.name in COUNTS_TRIALS:  # pm.Data makes floats of Python's integers
            parameters = (parameters[0].astype(np.int64), *parameters[1:])
        try:
            draws = op.rng_fn(source.rng, *parameters, (source.draws, *map(int, size)))
        except ValueError as error:
            raise ValueError(
                f"{node.outputs[1].name or op.name!r} cannot be simulated ({error}). Check that "
                "the inputs, any do= and the priors keep its distribution's parameters in range."
            ) from error
        return [source, np.asarray(draws, dtype=_wide(op.dtype))]

    return run
