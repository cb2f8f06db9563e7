"""The Metropolis algorithm: one short step, and a loop round it."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pymc as pm
import xarray as xr

from rethinking_pymc import graph
from rethinking_pymc.diagnostics import warn_about_chains
from rethinking_pymc.errors import FitError, FitWarning, listing
from rethinking_pymc.fit import Fit
from rethinking_pymc.inference import common
from rethinking_pymc.inference.search import find_mode
from rethinking_pymc.inputs import Seed, numbers
from rethinking_pymc.limits import require_count

type Function = Callable[[np.ndarray], np.ndarray]

_BEST_ACCEPTANCE = 0.3
_WINDOWS = 20


def metropolis_step(
    position: np.ndarray,
    log_p: np.ndarray,
    propose: Function,
    log_density: Function,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One step of each chain, a row of `position`: where it is now, its log density, if it moved.

    `propose` must be symmetric, and `log_density` is the log of prior times likelihood.

    >>> at, rng = np.ones((1, 1)), np.random.default_rng(1)  # a step uphill is always taken
    >>> metropolis_step(at, np.array([-1.0]), lambda x: x - 1, lambda x: -x[:, 0] ** 2, rng)[0]
    array([[0.]])
    """
    proposal = propose(position)
    log_p_proposal = log_density(proposal)
    # Always go uphill; go downhill with the ratio of the two densities as the chance.
    moved = np.log(rng.random(len(position))) < log_p_proposal - log_p
    position = np.where(moved[:, None], proposal, position)
    return position, np.where(moved, log_p_proposal, log_p), moved


def metropolis(
    model: pm.Model | None = None,
    step: float | Mapping[str, float] | None = None,
    start: Mapping[str, Any] | None = None,
    *,
    draws: int = common.DRAWS,
    tune: int = 1000,
    chains: int = 4,
    thin: int | None = None,
    random_seed: Seed = None,
) -> Fit:
    """Draws from a random walk, for any model with continuous parameters.

    `step` is the sd of a proposal on the parameters' own scale, one number or one for each name;
    proposals are reflected at bounds. With `tune=0, chains=1` that is the book's chain. Without
    `step`, warm-up learns a covariance, and each kept draw is `thin` steps from the last: by
    default three for each parameter.

    >>> fit = rp.metropolis(rp.models.globe(6, 3), step=0.4, random_seed=1)
    >>> round(float(rp.coef(fit)["p"]), 1)
    0.6
    """
    density = common.checked_density(model, draws)
    common.require_continuous(density, "metropolis")
    each = common.draws_per_chain(draws, chains, tune)
    if thin is None:
        thin = 1 if step is not None else min(3 * len(density.owners), 50)
    require_count(thin, "thin")
    rng, free = np.random.default_rng(random_seed), density.start(start)

    with common.progress(tune + each, "metropolis") as bar:
        if step is None:
            walk = _Walk(
                density.sampling_density, np.tile(free, (chains, 1)), thin, rng, bar.update
            )
            walk.learn(*_first_guess(density, free, keep_start=bool(start)), tune)
        else:
            position = np.tile(density.constrain(free[None]), (chains, 1))
            walk = _Walk(lambda x: _log_posterior(density, x), position, thin, rng, bar.update)
            walk.propose = _reflecting(density, step, rng)
            walk.run(tune)
        path, accepted = walk.run(each)
    if step is None:
        path = density.constrain(path.reshape(-1, free.size)).reshape(chains, each, -1)

    stats = xr.Dataset(
        {"acceptance_rate": (("chain", "draw"), accepted)},
        {"chain": range(chains), "draw": range(each)},
    )
    fit = Fit.from_draws("metropolis", density, path, sample_stats=lambda: stats)
    warn_about_chains(fit)
    return fit


class _Walk:
    """Several chains, stepping together."""

    propose: Function

    def __init__(
        self,
        log_density: Function,
        position: np.ndarray,
        thin: int,
        rng: np.random.Generator,
        tick: Callable[[], object],
    ) -> None:
        self.log_density, self.position = log_density, position
        self.thin, self.rng, self.tick = thin, rng, tick

    def run(self, draws: int) -> tuple[np.ndarray, np.ndarray]:
        """The path (chain, draw, element), and the share of steps accepted (chain, draw)."""
        path = np.empty((len(self.position), draws, self.position.shape[1]))
        accepted, log_p = np.zeros(path.shape[:2]), self.log_density(self.position)
        for draw in range(draws):
            for _ in range(self.thin):
                self.position, log_p, moved = metropolis_step(
                    self.position, log_p, self.propose, self.log_density, self.rng
                )
                accepted[:, draw] += moved
            path[:, draw] = self.position
            self.tick()
        return path, accepted / self.thin

    def learn(self, centre: np.ndarray, root: np.ndarray, tune: int) -> None:
        """Warm up, fitting the proposal's shape to the path and its size to the acceptance."""
        size, history = 2.4 / np.sqrt(centre.size), []
        scattered = centre + self.rng.standard_normal(self.position.shape) @ root.T
        self.position = np.where(
            np.isfinite(self.log_density(scattered))[:, None], scattered, centre
        )
        self.propose = lambda x: x + size * self.rng.standard_normal(x.shape) @ root.T
        for window in np.array_split(range(tune), min(_WINDOWS, tune)) if tune else []:
            path, accepted = self.run(len(window))
            history.append(path.reshape(-1, centre.size))
            size *= np.clip(accepted.mean() / _BEST_ACCEPTANCE, 0.1, 2) ** 0.7
            if len(history) % 4 == 0 and len(history) < _WINDOWS:
                # In the old basis the covariance is well conditioned, and can lean on the identity.
                white = np.linalg.solve(root, np.concatenate(history[len(history) // 2 :]).T)
                root = root @ np.linalg.cholesky(np.cov(white) + 0.02 * np.eye(centre.size))


def _first_guess(
    density: graph.Density, start: np.ndarray, keep_start: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Where to begin, and a root of the covariance: the mode's, if the posterior has one."""
    try:
        with warnings.catch_warnings(action="ignore", category=FitWarning):  # they are about quap
            peak = find_mode(density, start)
    except (FitError, NotImplementedError, TypeError):  # the last two: no gradient
        return start, np.diag(
            np.where(density.transformed, 0.5, np.maximum(np.abs(start) / 10, 0.5))
        )
    return start if keep_start else peak.position, peak.basis


def _log_posterior(density: graph.Density, values: np.ndarray) -> np.ndarray:
    return np.where(density.within_transforms(values), density.log_posterior(values), -np.inf)


def _reflecting(
    density: graph.Density, step: float | Mapping[str, float], rng: np.random.Generator
) -> Function:
    shapes = density.snapshot.shapes
    if len(density.owners) != len(density.snapshot.parameter_names):
        raise ValueError(
            "a fixed step cannot stay on a simplex or a correlation matrix. Leave out step=."
        )
    steps = step if isinstance(step, Mapping) else dict.fromkeys(shapes, step)
    if set(steps) != set(shapes):
        raise ValueError(
            f"step needs an sd for each of {listing(shapes)}, but has {listing(steps)}."
        )
    sd = graph.flatten(
        [np.broadcast_to(numbers(steps[n], "step"), s)[None] for n, s in shapes.items()]
    )
    if (sd <= 0).any():
        raise ValueError(f"step is an sd, so it must be above 0, not {step}.")
    lower, upper = density.bounds

    def propose(position: np.ndarray) -> np.ndarray:
        x = position + sd * rng.standard_normal(position.shape)
        with np.errstate(invalid="ignore"):
            # Between two bounds, a long step may bounce many times.
            x = np.where(np.isfinite(upper - lower), lower + (x - lower) % (2 * (upper - lower)), x)
        return np.where(x < lower, 2 * lower - x, np.where(x > upper, 2 * upper - x, x))

    return propose
