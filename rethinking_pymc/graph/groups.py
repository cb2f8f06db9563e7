"""Which inputs are codes for groups, and what a group outside the fit would be like."""

from collections.abc import Sequence

import numpy as np
from pymc.distributions.distribution import support_point
from pytensor.graph.basic import Variable
from pytensor.scalar import Add, Mul
from pytensor.tensor.math import Dot

from rethinking_pymc.graph.program import Program, evaluate
from rethinking_pymc.graph.snapshot import Draws, Snapshot
from rethinking_pymc.graph.walk import operation, parents, sources, unwrapped


def needs_whole_numbers(snapshot: Snapshot, variable: Variable) -> bool:
    discrete = variable in snapshot.model.basic_RVs and "int" in variable.dtype
    return discrete or variable in snapshot.equations.whole_numbers


def group_axis(snapshot: Snapshot, codes: Variable) -> tuple[str | None, int] | None:
    """The dim and length of the axis that this input indexes, if it is an index."""
    found = []
    for index, table, axis in snapshot.equations.lookups:
        if index is codes:
            length = int(evaluate([table.shape[axis]], snapshot.at(snapshot.centre))[0])
            found.append(
                (snapshot.dims(table)[axis] or _inherited(snapshot, table, length), length)
            )
    return max(found, key=lambda axis: axis[0] is not None, default=None)


def _inherited(snapshot: Snapshot, table: Variable, length: int) -> str | None:
    """The one labelled dim of that length among the variables an unnamed table is made from."""
    named = [v for v in snapshot.model.named_vars.values() if any(snapshot.dims(v))]
    dims = {dim for variable in sources([table], stop=named) for dim in snapshot.dims(variable)}
    fitting = [dim for dim in dims if dim and len(snapshot.coords.get(dim, ())) == length]
    return fitting[0] if len(fitting) == 1 else None


def with_extra_groups(
    snapshot: Snapshot, draws: Draws, dim: str, seeds: Sequence[list[int] | None]
) -> Draws:
    """The draws with more groups along `dim`: drawn with a seed, or with None the average."""
    varying = [rv for rv in snapshot.parameters if dim in snapshot.dims(rv)]
    pooled = varying and all(_has_population(snapshot, rv, dim) for rv in varying)
    if not pooled or not _treats_groups_alike(snapshot, varying, dim):
        raise ValueError(
            f"the groups in {dim!r} are not drawn from a common population that the model learns, "
            "so it knows no average or new one. Ask for a fitted group, or give their prior a "
            "fitted mean and sd, with no predictor for each group and no sum over them."
        )
    extended, count = dict(draws), len(draws[varying[0].name])
    for position, rv in enumerate(varying):
        axis = snapshot.dims(rv).index(dim) + 1
        others = [other for other in snapshot.parameters if other is not rv]
        run = Program(others, [support_point(rv), rv], snapshot.data).bind(snapshot.data)
        parts = [draws[rv.name]]
        for seed in seeds:
            rng = np.random.default_rng([*(seed or []), position])
            centre, fresh = run(*(draws[other.name] for other in others), draws=count, rng=rng)
            parts.append((fresh if seed else centre).take([0], axis))
        extended[rv.name] = np.concatenate(parts, axis)
    return extended


def varying_effects(snapshot: Snapshot) -> list[str]:
    """The vector parameters whose spread is itself a parameter."""
    transforms = snapshot.equations.transforms
    scales = {rv for rv in snapshot.parameters if transforms[rv] is not None and rv.ndim <= 1}
    return [
        rv.name
        for rv in snapshot.parameters
        if rv.ndim and scales and transforms[rv] is None
        if not scales.isdisjoint(sources(parents(rv), stop=snapshot.parameters))
        or (_is_standard(rv) and _is_scaled(snapshot, rv, scales))
    ]


def _is_standard(rv: Variable) -> bool:
    values = [getattr(unwrapped(parent), "data", np.nan) for parent in parents(rv)]
    normal = getattr(rv.owner.op, "name", "") == "normal"
    return normal and bool(np.all(values[0] == 0) and np.all(values[1] == 1))


def _has_population(snapshot: Snapshot, rv: Variable, dim: str) -> bool:
    """Whether `rv` is alike and independent for each group, with a fitted scale or centre."""
    axis = snapshot.dims(rv).index(dim)
    causes = sources(parents(rv), stop=snapshot.parameters)
    if axis >= rv.ndim - (getattr(rv.owner.op, "ndim_supp", 0) or 0) or any(
        dim in snapshot.dims(c) for c in causes
    ):
        return False
    groups = snapshot.shapes[rv.name][axis]
    for value in evaluate(parents(rv), snapshot.at(snapshot.centre)):
        if value.ndim > axis and value.shape[axis] == groups and np.ptp(value, axis).any():
            return False
    shared = {other for other in snapshot.parameters if dim not in snapshot.dims(other)}
    return not shared.isdisjoint(causes) or _is_scaled(snapshot, rv, shared)


def _is_scaled(snapshot: Snapshot, rv: Variable, shared: set[Variable]) -> bool:
    """Whether a parameter common to all groups multiplies `rv`, as in a non-centred model."""
    for variable in snapshot.equations.graph:
        op = operation(variable)
        if isinstance(getattr(op, "core_op", op), Mul | Dot):
            factors = [set(sources([f], stop=snapshot.parameters)) for f in variable.owner.inputs]
            others = [factor for factor in factors if rv not in factor]
            bare = any(rv in factor and not any(map(_is_sum, factor)) for factor in factors)
            if bare and any(factor & shared for factor in others):
                return True
    return False


def _is_sum(variable: Variable) -> bool:
    return isinstance(operation(variable), Add)


def _treats_groups_alike(snapshot: Snapshot, varying: list[Variable], dim: str) -> bool:
    """Whether two more copies of fitted groups come out as their originals, and change no other.

    A sum over groups, a Gaussian process or a predictor for each group all fail this.
    """
    rng, groups = np.random.default_rng(0), len(snapshot.coords[dim])
    values = snapshot.at(
        {
            n: x + 0.01 * rng.random(x.shape) * ("float" in x.dtype.name)
            for n, x in snapshot.centre.items()
        }
    )
    order = [*range(groups), 0, 0]
    longer = {rv: values[rv].take(order, snapshot.dims(rv).index(dim)) for rv in varying}
    for codes, table, axis in snapshot.equations.lookups:
        if group_axis(snapshot, codes) == (dim, groups):
            expected = evaluate([table], values)[0].take(order, axis)
            try:
                found = evaluate([table], values | longer)[0]
            except (ValueError, IndexError):
                return False
            if found.shape != expected.shape or not np.allclose(found, expected, rtol=1e-9, atol=0):
                return False
    return True
