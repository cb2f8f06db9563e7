"""The book's quadratic approximation: a Gaussian at the posterior's mode."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pymc as pm
import xarray as xr

from rethinking_pymc import graph, limits
from rethinking_pymc.errors import listing, warn
from rethinking_pymc.fit import Fit, require_fit
from rethinking_pymc.inference.common import (
    DRAWS,
    checked_density,
    collector_paused,
    require_continuous,
)
from rethinking_pymc.inference.gaussian import Gaussian
from rethinking_pymc.inference.search import find_mode
from rethinking_pymc.inputs import Seed, Table
from rethinking_pymc.new_rows import with_rows

_MOST_OUTSIDE = 0.05


def quap(
    model: pm.Model | None = None,
    start: Mapping[str, Any] | None = None,
    *,
    draws: int = DRAWS,
    random_seed: Seed = None,
) -> Fit:
    """The posterior as a Gaussian round its mode, on the parameters' own scale.

    It raises `FitError` unless the search ends on a smooth peak inside the priors' bounds. `start`
    gives starting values by name, and is seldom needed. A draw outside the bounds is drawn again.

    >>> rp.precis(rp.quap(rp.models.globe(water=6, land=3))).round(3)
        mean     sd   5.5%  94.5%
    p  0.667  0.157  0.416  0.918
    """
    with collector_paused():
        density = checked_density(model, draws)
        require_suitable(density)
        return _fit(density, density.start(start), draws, random_seed)


def refit(fit: Fit, data: Table, *, draws: int = DRAWS, random_seed: Seed = None) -> Fit:
    """`quap` again on new inputs and outcomes, with no graph work. The rows may be more or fewer.

    Constants stay as they were, such as the mean that a builder centred on and a spline's knots.
    So this differs from building the model anew on the same rows.

    >>> adults = rp.models.adults()
    >>> men = rp.refit(rp.quap(rp.models.m4_1(adults)), adults.query("male == 1"))
    >>> rp.coef(men).round(1).to_dict()
    {'mu': 160.4, 'sigma': 6.0}
    """
    require_fit(fit)
    snapshot = graph.rebuilt_if_rigid(with_rows(fit.snapshot, data), fit.snapshot)
    limits.require_room(draws, snapshot.size, "parameters")
    density = graph.Density(snapshot)
    require_suitable(density)
    return _fit(density, near_mode(fit, density), draws, random_seed)


def require_suitable(density: graph.Density) -> None:
    snapshot = density.snapshot
    for rv in snapshot.parameters:
        if (
            rv.name.endswith("_unobserved")
            and (name := rv.name.removesuffix("_unobserved")) in snapshot.model.named_vars
        ):
            raise ValueError(
                f"{name!r} has {snapshot.centre[rv.name].size} missing value(s), which PyMC turned "
                "into parameters, and a mode over those is biased. Drop the rows, or use nuts."
            )
    require_continuous(density, "quap")
    if snapshot.size > limits.QUAP_PARAMETERS:
        raise ValueError(
            f"{snapshot.size:,} parameters are past quap's limit of {limits.QUAP_PARAMETERS:,}. "
            "Use nuts."
        )


def near_mode(fit: Fit, density: graph.Density) -> np.ndarray:
    """A start for other rows: the fit's mode, if it has one at which they are possible."""
    if fit.engine == "quap" and fit.snapshot.shapes == density.snapshot.shapes:
        mode = fit.group("quap").variables["mode"].values[None]
        if (
            np.isfinite(density.log_posterior(mode))
            and np.isfinite(free := density.unconstrain(mode)).all()
        ):
            return free[0]
    return density.start()


def approximate(
    density: graph.Density, start: np.ndarray, draws: int, rng: np.random.Generator
) -> tuple[Gaussian, np.ndarray]:
    """The Gaussian at the mode, and draws from it."""
    gaussian = Gaussian.at(density, find_mode(density, start))
    points, outside = gaussian.draw(draws, rng)
    if outside > _MOST_OUTSIDE:
        room = np.abs(np.array(density.bounds) - gaussian.mode).min(axis=0)
        cramped = np.array(density.snapshot.parameter_names)[
            room < 2.5 * np.linalg.norm(gaussian.root, axis=1)
        ]
        warn(
            f"{outside:.0%} of the Gaussian lies outside the bounds of "
            f"{listing(cramped if cramped.size else density.snapshot.shapes)}, so the posterior is "
            "not Gaussian. Those draws were made again; use nuts for an answer to rely on."
        )
    return gaussian, points


def _fit(density: graph.Density, start: np.ndarray, draws: int, random_seed: Seed) -> Fit:
    gaussian, points = approximate(density, start, draws, np.random.default_rng(random_seed))
    if effects := graph.varying_effects(density.snapshot):
        warn(
            f"{listing(effects)} has a spread that is itself fitted, and the joint mode of such a "
            "multilevel model lies far from most of its posterior. Use nuts."
        )
    return Fit.from_draws("quap", density, points[None], quap=lambda: _summary(gaussian))


def _summary(gaussian: Gaussian) -> xr.Dataset:
    names = np.array(gaussian.density.snapshot.parameter_names, dtype=object)
    lower, upper = gaussian.density.bounds
    return xr.Dataset(
        {
            "mode": ("parameter", gaussian.mode),
            "covariance": (("parameter", "other_parameter"), gaussian.root @ gaussian.root.T),
            "lower": ("parameter", lower),
            "upper": ("parameter", upper),
        },
        {"parameter": names, "other_parameter": names},
    )
