"""What the samplers need from a model's graph."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.transforms import Ordered
from pytensor.graph.traversal import ancestors

from rethinking_pymc.graph.density import Density
from rethinking_pymc.graph.formula import spelled_out
from rethinking_pymc.graph.program import evaluate
from rethinking_pymc.graph.snapshot import Snapshot, flatten
from rethinking_pymc.graph.walk import parents, replaced, sources

# Threads take turns in Python between runs of a tape, which a short one does not repay.
_WORTH_THREADS = 5000


def prior_draws(snapshot: Snapshot, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Draws of the parameters as they are declared, which may yet break a transform's bounds."""
    if potentials := snapshot.equations.potentials:
        raise ValueError(
            f"the potential {potentials[0].name!r} reweights the prior, which drawing from each "
            "distribution would ignore. Build the model without its outcomes and use nuts."
        )
    for rv in snapshot.parameters:
        if isinstance(rv.owner.op, (pm.Flat, pm.HalfFlat)):
            raise ValueError(
                f"{rv.name!r} has a flat prior, from which nothing can be drawn. Give it a proper "
                "one, for instance with with_priors."
            )
    arrays = snapshot.runner(snapshot.equations.forward)(draws=draws, rng=rng)
    for rv, values in zip(snapshot.parameters, arrays, strict=True):
        transform = snapshot.equations.transforms[rv]
        order = getattr(transform, "transform_list", [transform])[-1]
        if isinstance(order, Ordered) and _can_be_sorted(snapshot, rv):
            values[...] = np.sort(values)[..., :: 1 if order.ascending else -1]
    return flatten(arrays)


def _can_be_sorted(snapshot: Snapshot, rv: pt.TensorVariable) -> bool:
    """Sorting is exact if the elements share one prior, and nothing was drawn from them."""
    children = sources(parent for other in snapshot.parameters for parent in parents(other))
    values = evaluate(parents(rv), snapshot.at(snapshot.centre))
    return rv not in children and not any(v.ndim and np.ptp(v, axis=-1).any() for v in values)


def for_nutpie(density: Density, start: Callable[[int], np.ndarray]) -> tuple[Any, int | None]:
    """The density of one vector, `free`, as nutpie takes it, and the most cores worth using."""
    import nutpie.compiled_pyfunc  # it and numba are slow to import

    from rethinking_pymc.graph.tape import record

    if (tape := record(density, start(0))) is None:
        compiled = nutpie.compile_pymc_model(_flat_model(density))
        return dataclasses.replace(compiled, initial_point_func=start), None
    size = len(density.owners)
    model = nutpie.compiled_pyfunc.from_pyfunc(
        size,
        tape.function,
        lambda *seeds: lambda point: {"free": point.copy()},
        [np.dtype(float)],
        [(size,)],
        ["free"],
        make_initial_point_fn=start,
    )
    return model, 1 if len(tape.code) < _WORTH_THREADS else None


def _flat_model(density: Density) -> pm.Model:
    """The same posterior over one unbounded vector, `free`, with equal rows pooled.

    A sampler then has nothing to compile but the density itself.
    """
    equations, data = density.snapshot.equations, density.pooled.data
    [total] = replaced(
        [equations.free_density], {t: spelled_out(t) for t in equations.terms.values()}
    )
    for value, meaning in reversed(equations.constrained.items()):
        [total] = replaced([total], {value: value.type.filter_variable(meaning)})
    with pm.Model(model=None) as model:
        free = pm.Flat("free", shape=len(density.owners))
        stand_ins, start = {}, 0
        for variable, shape in zip(equations.free, density.free_shapes, strict=True):
            stop = start + math.prod(shape)
            part = free[start:stop].reshape(shape) if shape else free[start]
            stand_ins[variable], start = variable.type.filter_variable(part), stop
        for variable in ancestors([total]):
            if variable in data:
                stand_ins[variable] = pt.constant(np.asarray(data[variable], dtype=variable.dtype))
        pm.Potential("density", replaced([total], stand_ins)[0])
    return model
