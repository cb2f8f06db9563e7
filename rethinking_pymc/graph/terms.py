"""The log density of each random variable and potential, as PyMC derives it."""

import functools
from collections.abc import Mapping, Sequence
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
from rethinking_pymc.graph.kernels import wide
from rethinking_pymc.graph.walk import (
    is_random,
    operation,
    replaced,
    sources,
    unwrapped,
)

_BASIC_DISTRIBUTIONS = {
    "pymc.distributions.continuous",
    "pymc.distributions.discrete",
    "pytensor.tensor.random.basic",
}
_SATURATING = (ps.Sigmoid, ps.Exp, ps.Erf, ps.Erfc, Softmax)


def log_densities(
    values: Mapping[Variable, Variable], potentials: Sequence[Variable]
) -> dict[Variable, Variable]:
    """Each term, element by element, with the stand-in from `values` for each random variable."""
    if _stand_alone(values):
        terms = {rv: _term(rv, values) for rv in values}
        # PyMC tidies the arguments in its search, without which it may not see how to stabilise.
        searched = {rv: _valued(rv, values) for rv in values if _may_saturate(terms[rv])}
    else:
        terms, searched = {}, {rv: rv for rv in values}
    if searched:
        logps = conditional_logp({random: values[rv] for rv, random in searched.items()})
        terms |= {rv: _unsized(logps[values[rv]]) for rv in searched}
    terms |= zip(potentials, replaced(potentials, values), strict=True)

    if risky := {v: terms[v] for v in [*searched, *potentials] if _may_saturate(terms[v])}:
        # Rewriting works in place, and part of this graph is the user's.
        copies = clone_get_equiv([], list(risky.values()), copy_inputs=False, copy_orphans=False)
        terms |= zip(risky, rewrite_pregrad([copies[t] for t in risky.values()]), strict=True)
    return terms


def _stand_alone(values: Mapping[Variable, Variable]) -> bool:
    """Whether each density follows from its own arguments, with no search of the whole graph.

    It does not for a mixture, a censored or imputed outcome or a joint distribution. Nor does it
    where PyMC reads an argument's numbers: an infinite bound, or the points of `pm.Interpolated`.
    """
    causes = list(ancestors([v for rv in values for v in rv.owner.inputs], blockers=values))
    return (
        all(is_random(rv) and getattr(rv.owner.op, "ndim_supp", None) == 0 for rv in values)
        and not any(isinstance(rv.owner.op, pm.Interpolated) for rv in values)
        and len({rv.owner for rv in values}) == len(values)
        and all(cause in values for cause in causes if is_random(cause))
        and not any(map(_is_infinite, causes))
    )


def _is_infinite(variable: Variable) -> bool:
    real = isinstance(variable, Constant) and "float" in getattr(variable.type, "dtype", "")
    return real and bool(np.isinf(variable.data).any())


def _term(rv: Variable, values: Mapping[Variable, Variable]) -> Variable:
    node, op = rv.owner, rv.owner.op
    if isinstance(op, RandomVariable) and type(op).__module__ in _BASIC_DISTRIBUTIONS:
        inputs = [values[rv], *replaced(op.dist_params(node), values)]
        kinds = tuple((wide(v.dtype), v.type.broadcastable) for v in inputs)
        return _logp(op, kinds)(*inputs)
    # A user's own logp may read other variables of the model than its arguments.
    return _unsized(replaced([pm.logp(_valued(rv, values), values[rv])], values)[0])


def _valued(rv: Variable, values: Mapping[Variable, Variable]) -> Variable:
    """A copy whose arguments depend on the stand-ins."""
    return rv.owner.clone_with_new_inputs(replaced(rv.owner.inputs, values)).outputs[rv.index]


@functools.lru_cache(maxsize=512)
def _logp(op: Any, kinds: tuple[tuple[Any, tuple[bool, ...]], ...]) -> Call:
    def build(value: Variable, *parameters: Variable) -> Variable:
        rng = pt.random.type.random_generator_type()
        # With no size, as the value has the full shape already.
        node = Apply(op, [rng, NoneConst, *parameters], [rng.type(), value.type()])
        return pm.logp(node.outputs[1], value)

    stand_ins = [
        pt.tensor(dtype=np.dtype(dtype).name, shape=[1 if one else None for one in pattern])
        for dtype, pattern in kinds
    ]
    return Call(build, stand_ins)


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
    # One number that is fitted as its logarithm is as safe as under PyMC's log transform.
    arguments = [
        v.owner.inputs[0] if isinstance(operation(v), ps.Exp) and not v.ndim else v
        for v in map(unwrapped, term.owner.inputs)
    ]
    return _saturates_within(call) or _has_saturating_step(arguments)


@functools.lru_cache(maxsize=512)
def _saturates_within(call: Call) -> bool:
    return _has_saturating_step(call.formula.results)


def _has_saturating_step(variables: Sequence[Variable]) -> bool:
    return any(isinstance(operation(variable), _SATURATING) for variable in sources(variables))
