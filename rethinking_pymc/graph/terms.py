"""The log density of each random variable and potential, as PyMC derives it."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pymc as pm
import pytensor.scalar as ps
import pytensor.tensor as pt
from pymc.logprob.basic import conditional_logp
from pymc.pytensorf import rewrite_pregrad
from pytensor.graph.basic import Apply, Constant, Variable, clone_get_equiv
from pytensor.graph.traversal import ancestors
from pytensor.tensor.basic import Alloc
from pytensor.tensor.random.op import RandomVariable
from pytensor.tensor.special import Softmax
from pytensor.tensor.type_other import NoneConst

from rethinking_pymc.graph.formula import Call
from rethinking_pymc.graph.walk import is_random, operation, replaced, sources, unwrapped

type ByVariable = Mapping[Variable, Variable]

_BASIC_DISTRIBUTIONS = {
    "pymc.distributions.continuous",
    "pymc.distributions.discrete",
    "pytensor.tensor.random.basic",
}
# PyMC works out the constants that come of these in single precision.
_ROUNDED = {"float16", "float32", "int8", "int16", "uint8", "uint16"}
_SATURATING = (ps.Sigmoid, ps.Exp, ps.Erf, ps.Erfc, Softmax)


def log_densities(values: ByVariable, potentials: Sequence[Variable]) -> dict[Variable, Variable]:
    """Each term, element by element, with the stand-in from `values` for each random variable."""
    if _needs_search(values):
        return _searched({rv: rv for rv in values}, values, potentials)
    terms = {rv: _direct(rv, values) for rv in values}
    # PyMC's search also tidies the arguments, without which it may not see how to stabilise them.
    risky = {rv: _valued(rv, values) for rv in values if _may_saturate(terms[rv])}
    return terms | _searched(risky, values, potentials)


def _needs_search(values: ByVariable) -> bool:
    """Whether PyMC has to go through the whole graph, as each variable's arguments won't do."""
    causes = list(ancestors([v for rv in values for v in rv.owner.inputs], blockers=values))
    joint = len({rv.owner for rv in values}) < len(values) or any(
        not is_random(rv) or getattr(rv.owner.op, "ndim_supp", None) != 0 for rv in values
    )
    mixed = any(is_random(cause) and cause not in values for cause in causes)
    return joint or mixed or any(map(_is_simplified, [*values, *causes]))


def _is_simplified(variable: Variable) -> bool:
    """Whether what PyMC works out in advance about this variable can change a density."""
    dtype = getattr(variable.type, "dtype", None)
    unbounded = (
        dtype == "float64" and isinstance(variable, Constant) and np.isinf(variable.data).any()
    )
    # The root of a square has a slope at 0 only once they cancel. Interpolated reads its points.
    special = isinstance(operation(variable), (ps.Sqrt, pm.Interpolated))
    return bool(dtype in _ROUNDED or unbounded or special)


def _direct(rv: Variable, values: ByVariable) -> Variable:
    node, op = rv.owner, rv.owner.op
    if isinstance(op, RandomVariable) and type(op).__module__ in _BASIC_DISTRIBUTIONS:
        inputs = [values[rv], *replaced(op.dist_params(node), values)]
        return _logp(op, tuple((v.dtype, v.type.broadcastable) for v in inputs))(*inputs)
    return _finished([pm.logp(_valued(rv, values), values[rv])], values)[0]


@functools.lru_cache(maxsize=512)
def _logp(op: Any, kinds: tuple[tuple[str, tuple[bool, ...]], ...]) -> Call:
    def build(value: Variable, *parameters: Variable) -> Variable:
        rng = pt.random.type.random_generator_type()
        # With no size, as the value has the full shape already.
        node = Apply(op, [rng, NoneConst, *parameters], [rng.type(), value.type()])
        return pm.logp(node.outputs[1], value)

    stand_ins = [
        pt.tensor(dtype=dtype, shape=[1 if one else None for one in pattern])
        for dtype, pattern in kinds
    ]
    return Call(build, stand_ins)


def _valued(rv: Variable, values: ByVariable) -> Variable:
    """A copy whose arguments depend on the stand-ins."""
    return rv.owner.clone_with_new_inputs(replaced(rv.owner.inputs, values)).outputs[rv.index]


def _searched(
    chosen: ByVariable, values: ByVariable, potentials: Sequence[Variable]
) -> dict[Variable, Variable]:
    """The terms of the potentials and the `chosen` variables, each given as itself or a copy."""
    logps = conditional_logp({chosen[rv]: values[rv] for rv in chosen}) if chosen else {}
    terms = _finished([logps[values[rv]] for rv in chosen], values) + replaced(potentials, values)
    if _has_saturating_step(terms):
        # Rewriting works in place, and part of this graph is the user's.
        copies = clone_get_equiv([], terms, copy_inputs=False, copy_orphans=False)
        terms = rewrite_pregrad([copies[term] for term in terms])
    return dict(zip([*chosen, *potentials], terms, strict=True))


def _finished(logps: Sequence[Variable], values: ByVariable) -> list[Variable]:
    # A user's own logp may read other variables of the model than its arguments.
    return replaced([_unsized(logp) for logp in logps], values)


def _unsized(term: Variable) -> Variable:
    """PyMC broadcasts a term to its variable's size, which fixes the rows and adds nothing."""
    if term.owner is not None and isinstance(term.owner.op, Alloc):
        inner = term.owner.inputs[0]
        return inner if inner.ndim == term.ndim and not any(inner.type.broadcastable) else term
    return term


def _may_saturate(term: Variable) -> bool:
    """Whether a probability could round to 0 or 1 on its way into a logarithm."""
    if not isinstance(call := operation(term), Call):
        return _has_saturating_step([term])
    arguments = [v for v in map(unwrapped, term.owner.inputs) if not _is_fitted_as_log(v)]
    return _saturates_within(call) or _has_saturating_step(arguments)


def _is_fitted_as_log(variable: Variable) -> bool:
    """Such as `exp(log_sigma)`, which is as safe as a parameter under PyMC's log transform."""
    exponential = isinstance(operation(variable), ps.Exp)
    return exponential and not variable.ndim and variable.owner.inputs[0].owner is None


@functools.lru_cache(maxsize=512)
def _saturates_within(call: Call) -> bool:
    return _has_saturating_step(call.formula.results)


def _has_saturating_step(variables: Iterable[Variable]) -> bool:
    return any(isinstance(operation(variable), _SATURATING) for variable in sources(variables))
