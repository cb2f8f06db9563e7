"""Grid approximation: the posterior at every combination of some values."""

import math
from collections.abc import Mapping

import numpy as np
import pymc as pm
import xarray as xr
from numpy.typing import ArrayLike

from rethinking_pymc import graph, limits
from rethinking_pymc.errors import FitError, listing, unknown, warn
from rethinking_pymc.fit import Fit
from rethinking_pymc.inference.common import DRAWS, checked_density, progress
from rethinking_pymc.inputs import Seed, numbers

_EVALUATIONS_AT_A_TIME = 10**7
_LARGEST_SHARE = 0.8
_HIGHEST_EDGE = 0.2  # of the peak's density; a normal is that high at 1.8 sd


def grid(
    model: pm.Model | Mapping[str, ArrayLike] | None = None,
    values: Mapping[str, ArrayLike] | None = None,
    prior: ArrayLike | None = None,
    *,
    draws: int = DRAWS,
    random_seed: Seed = None,
) -> Fit:
    """The posterior on a grid, with rising `values` for each parameter.

    The exact mass of each point is in `fit.idata["grid"]["probability"]`; on an uneven grid it is
    weighted by the width of the point's cell. `prior` is a density on the grid that replaces the
    model's priors, within their bounds. An element of a vector is named as in `precis`:
    `"a[female]"`.

    >>> fit = rp.grid(rp.models.globe(1, 1), {"p": [0, 0.25, 0.5, 0.75, 1]})
    >>> fit.idata["grid"]["probability"].to_numpy().round(2)
    array([0. , 0.3, 0.4, 0.3, 0. ])
    """
    if isinstance(model, Mapping) and values is None:
        model, values = None, model
    density = checked_density(model, draws)
    axes = _axes(density, values)
    log_density = _log_density(density, axes, with_prior=prior is None)
    if prior is not None:
        with np.errstate(divide="ignore"):
            log_density += np.log(_checked_prior(prior, log_density.shape))
    if not np.isfinite(log_density.max()):
        density.start()  # names the row, if it is the data that are impossible
        raise FitError(
            f"the posterior is {'zero all over' if log_density.max() < 0 else 'infinite on'} the "
            "grid. Use values strictly inside the bounds of the priors."
        )
    height = np.exp(log_density - log_density.max())
    _check_edges(density, axes, height)

    widths = [
        np.ones(axis.size)
        if axis.size == 1 or owner.name in density.discrete
        else np.gradient(axis)
        for axis, owner in zip(axes.values(), density.owners, strict=True)
    ]
    mass = math.prod(np.ix_(*widths), start=height)
    mass /= mass.sum()
    _check_fineness(density, axes, mass)
    chosen = np.random.default_rng(random_seed).choice(mass.size, draws, p=mass.ravel())
    table = xr.Dataset({"probability": (list(axes), mass)}, axes)
    return Fit.from_draws("grid", density, _points(axes, chosen)[None], grid=lambda: table)


def _axes(density: graph.Density, values: Mapping[str, ArrayLike] | None) -> dict[str, np.ndarray]:
    """The values of each element, in the model's order."""
    names, rows = density.snapshot.parameter_names, density.snapshot.rows
    if not isinstance(values, Mapping):
        raise TypeError(f"pass a dict with the values to try for {listing(names)}.")
    if len(density.owners) != len(names):
        raise ValueError(
            "a simplex or a correlation matrix does not lie on a grid. Use quap or nuts."
        )
    for name in values:
        if name not in names:
            raise ValueError(unknown("parameter", name, names))
    if missing := [name for name in names if name not in values]:
        raise ValueError(f"the grid needs values for every parameter. Add {listing(missing)}.")

    points = math.prod(int(np.size(values[name])) for name in names)
    if points > limits.GRID_POINTS or points * rows > limits.GRID_POINTS_TIMES_ROWS:
        raise ValueError(
            f"a grid of {points:,} points on {rows:,} rows is past the limit of "
            f"{limits.GRID_POINTS:,} points, or {limits.GRID_POINTS_TIMES_ROWS:,} points times "
            "rows. Use fewer values, or quap."
        )
    axes = {name: np.atleast_1d(numbers(values[name], name)) for name in names}
    for (name, axis), owner in zip(axes.items(), density.owners, strict=True):
        if axis.ndim != 1 or axis.size == 0 or (np.diff(axis) <= 0).any():
            raise ValueError(f"the values for {name!r} must be a flat, rising list. Use np.unique.")
        if owner.name in density.discrete and (axis % 1).any():
            raise ValueError(f"{name!r} is discrete, so its values must be whole numbers.")
    return axes


def _points(axes: dict[str, np.ndarray], flat: np.ndarray) -> np.ndarray:
    indices = np.unravel_index(flat, [axis.size for axis in axes.values()])
    return np.column_stack([axis[i] for axis, i in zip(axes.values(), indices, strict=True)])


def _log_density(
    density: graph.Density, axes: dict[str, np.ndarray], with_prior: bool
) -> np.ndarray:
    result = np.empty([axis.size for axis in axes.values()])
    step = max(1, _EVALUATIONS_AT_A_TIME // max(density.snapshot.rows, 100))
    with progress(result.size, "grid", unit_scale=True) as bar:
        for start in range(0, result.size, step):
            flat = np.arange(start, min(start + step, result.size))
            points = _points(axes, flat)
            terms = density.terms(points)
            kept = (
                x for name, x in terms.items() if with_prior or name not in density.snapshot.shapes
            )
            total = sum(kept, np.zeros(flat.size))
            ruled_out = np.isnan(total) | ~density.within_transforms(points)
            result.flat[flat] = np.where(ruled_out, -np.inf, total)
            bar.update(flat.size)
    return result


def _checked_prior(prior: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    values = numbers(prior, "prior")
    if values.shape != shape or (values < 0).any():
        raise ValueError(
            f"prior needs a density of 0 or more at each point: shape {shape}, with the parameters "
            f"in the model's order. It has shape {values.shape} and a minimum of {values.min():g}."
        )
    return values


def _check_fineness(density: graph.Density, axes: dict[str, np.ndarray], mass: np.ndarray) -> None:
    for position, (name, axis) in enumerate(axes.items()):
        shares = np.moveaxis(mass, position, 0).reshape(axis.size, -1).sum(axis=1)
        continuous = density.owners[position].name not in density.discrete
        if continuous and axis.size > 1 and shares.max() > _LARGEST_SHARE:
            low, high = axis[np.clip(shares.argmax() + np.array([-1, 1]), 0, axis.size - 1)]
            warn(
                f"the grid is too coarse: one value of {name!r} holds {shares.max():.0%} of the "
                f"posterior. Use more values between {low:g} and {high:g}."
            )


def _check_edges(density: graph.Density, axes: dict[str, np.ndarray], height: np.ndarray) -> None:
    """An edge may be high only where the parameter can go no further."""
    peak = _points(axes, np.array([height.argmax()]))
    for position, (name, axis) in enumerate(axes.items()):
        for edge, inner, way in [(0, 1, "below"), (-1, -2, "above")] * (axis.size > 1):
            beyond = peak.copy()
            beyond[0, position] = 2 * axis[edge] - axis[inner]
            level = height.take(edge, position).max()
            if level < _HIGHEST_EDGE or density.log_posterior(beyond)[0] == -np.inf:
                continue
            advice = f"Widen the grid for {name!r} {way} {axis[edge]:g}."
            if level == 1 and height.take(inner, position).max() < 1:
                raise FitError(
                    f"the grid's highest point is on its edge, so the peak lies outside. {advice}"
                )
            warn(f"the grid cuts off the posterior where it is {level:.0%} of its peak. {advice}")
