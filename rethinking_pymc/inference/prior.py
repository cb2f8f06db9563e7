"""Draws from a model before it has seen the outcome."""

import numpy as np
import pymc as pm

from rethinking_pymc import graph
from rethinking_pymc.fit import Fit
from rethinking_pymc.inference.common import DRAWS, checked_density, redraw_outside_support
from rethinking_pymc.inputs import Seed


def prior(model: pm.Model | None = None, *, draws: int = DRAWS, random_seed: Seed = None) -> Fit:
    """Draws from the priors. `link` and `sim` on them are the prior predictive check.

    >>> fit = rp.prior(rp.models.m4_1(), random_seed=1)
    >>> round(float(rp.sim(fit, random_seed=1).mean()), -1)
    180.0
    """
    density = checked_density(model, draws)
    rng = np.random.default_rng(random_seed)
    return Fit.from_draws("prior", density, prior_points(density, draws, rng)[None])


def prior_points(density: graph.Density, draws: int, rng: np.random.Generator) -> np.ndarray:
    def draw(count: int) -> np.ndarray:
        return graph.prior_draws(density.snapshot, count, rng)

    return redraw_outside_support(density, draw, draws)[0]
