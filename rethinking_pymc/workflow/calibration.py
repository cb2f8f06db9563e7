"""Simulation-based calibration: does the fit recover parameters that it is known to come from?"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm

from rethinking_pymc import graph
from rethinking_pymc.errors import FitError, FitWarning, listing
from rethinking_pymc.fit import Fit
from rethinking_pymc.inference.common import checked_density, progress
from rethinking_pymc.inference.laplace import approximate, quap, require_suitable
from rethinking_pymc.inference.prior import prior_points
from rethinking_pymc.inputs import Seed
from rethinking_pymc.intervals import require_probability
from rethinking_pymc.limits import require_count, require_room

DRAWS = 199  # so that there are 200 possible ranks
_FALSE_ALARMS = 0.01
# Departures too small to matter, which enough rounds would otherwise always find.
# A gap of 0.08 is a posterior that sits 0.2 sd off.
_HARMLESS_GAP, _HARMLESS_COVERAGE = 0.08, 0.02
_MOST_FAILED = 0.05


@dataclass(frozen=True)
class Calibration:
    """What `calibrate` found. Print it for the verdict.

    `truth` has a row for each round, and `ranks` one for each round that gave a fit: how many of
    199 posterior draws lie below the truth. `failures` and `warnings` hold messages by round.
    """

    truth: pd.DataFrame
    ranks: pd.DataFrame
    failures: pd.Series
    warnings: pd.Series
    prob: float

    @property
    def coverage(self) -> pd.Series:
        """For each parameter, the share of rounds whose `prob` interval held the truth."""
        return (((self.ranks + 0.5) / (DRAWS + 1) - 0.5).abs() < self.prob / 2).mean()

    @property
    def gaps(self) -> pd.DataFrame:
        """How far the ranks' cumulative distribution lies above the uniform one, at each rank."""
        counts = self.ranks.apply(np.bincount, minlength=DRAWS + 1)
        uniform = (counts.index + 1) / (DRAWS + 1)
        return (counts.cumsum() / len(self.ranks)).sub(uniform, axis=0).set_axis(uniform)

    @property
    def chance_gap(self) -> float:
        """The gap that no parameter passes by chance, 99 times in 100 (the DKW inequality)."""
        return float(
            np.sqrt(np.log(2 * self.ranks.shape[1] / _FALSE_ALARMS) / (2 * len(self.ranks)))
        )

    def summary(self) -> pd.DataFrame:
        """Each parameter's coverage, its largest gap, and whether both are as they should be."""
        z = NormalDist().inv_cdf(1 - _FALSE_ALARMS / (2 * self.ranks.shape[1]))
        slack = z * np.sqrt(self.prob * (1 - self.prob) / len(self.ranks)) + _HARMLESS_COVERAGE
        gap = self.gaps.abs().max()
        right = (gap < self.chance_gap + _HARMLESS_GAP) & (
            (self.coverage - self.prob).abs() < slack
        )
        return pd.DataFrame({"coverage": self.coverage, "gap": gap, "calibrated": right})

    @property
    def passed(self) -> bool:
        """Whether every parameter is calibrated, and at most 5% of the fits failed."""
        few_failed = len(self.failures) <= _MOST_FAILED * len(self.truth)
        return few_failed and bool(self.summary()["calibrated"].all())

    def plot(self, ax: Any = None) -> Any:
        """Each parameter's gap from uniform ranks, against the band that chance explains."""
        from rethinking_pymc.plots.calibration import rank_gaps

        return rank_gaps(self.gaps, self.chance_gap, ax=ax)

    def __repr__(self) -> str:
        table = self.summary()
        off = table.index[~table["calibrated"]]
        verdict = f"Not calibrated: {listing(off)}." if len(off) else "Too many fits failed to say."
        failed, warned = len(self.failures), len(self.warnings)
        counts = f"{len(self.truth)} rounds: {failed} fits failed, {warned} warned."
        first = [f"First failure: {message}" for message in self.failures[:1]]
        return "\n".join(
            ["Calibrated." if self.passed else verdict, counts, *first, repr(table.round(3))]
        )


def calibrate(
    model: pm.Model | None = None,
    engine: Callable[..., Fit] = quap,
    n: int = 200,
    *,
    simulator: pm.Model | None = None,
    prob: float = 0.89,
    random_seed: Seed = None,
) -> Calibration:
    """Draw parameters from the prior, simulate outcomes, fit, and rank the truth: `n` times.

    If model and engine are right, the ranks are uniform and `prob` intervals hold the truth that
    often. Inputs stay as they are. `simulator` is another model to draw from, with the same
    parameters and outcomes. Give an engine its options with `functools.partial`.

    >>> rp.calibrate(rp.models.m4_3(), n=50, random_seed=1).summary()["calibrated"].tolist()
    [True, True, True]
    """
    require_count(n, "n", least=10)
    require_probability(prob)
    if not callable(engine):
        raise TypeError(f"engine must be a function such as rp.quap or rp.nuts, not {engine!r}.")
    density = checked_density(model, DRAWS)
    if engine is quap:
        require_suitable(density)
    source = density if simulator is None else checked_density(simulator, n)
    rng = np.random.default_rng(random_seed)
    truth, outcomes = _simulated(source, density.snapshot, n, rng)

    ranks, failures, warned = {}, {}, {}
    with progress(n, "calibrate") as bar:
        for i, true in enumerate(truth):
            snapshot = density.snapshot.with_data({rv: x[i] for rv, x in outcomes.items()})
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", FitWarning)
                try:
                    draws = _posterior(snapshot, engine, rng)
                    ranks[i] = (draws < true).sum(axis=0) + rng.integers(
                        (draws == true).sum(axis=0) + 1
                    )
                except (FitError, ValueError) as error:
                    failures[i] = str(error)
            if messages := [str(w.message) for w in caught if w.category is FitWarning]:
                warned[i] = messages[0]
            bar.update()
    if not ranks:
        raise FitError(f"all {n} fits failed. The first: {failures[0]}")
    names, varies = density.snapshot.parameter_names, np.ptp(truth, axis=0) > 0
    return Calibration(
        pd.DataFrame(truth, columns=names).loc[:, varies],
        pd.DataFrame.from_dict(ranks, orient="index", columns=names).loc[:, varies],
        pd.Series(failures, dtype=str),
        pd.Series(warned, dtype=str),
        prob,
    )


def _simulated(
    source: graph.Density, fitted: graph.Snapshot, n: int, rng: np.random.Generator
) -> tuple[np.ndarray, dict[graph.Variable, np.ndarray]]:
    """True parameters and their outcomes, for each round."""
    snapshot = source.snapshot
    needed = fitted.shapes | {rv.name: values.shape for rv, values in fitted.observed.items()}
    offered = snapshot.shapes | {rv.name: values.shape for rv, values in snapshot.observed.items()}
    if not fitted.outcomes:
        raise ValueError(
            "the model has no observed variable to simulate. Give it one, with any values."
        )
    if lacking := [name for name, shape in needed.items() if offered.get(name) != shape]:
        raise ValueError(
            f"the simulator needs {listing(lacking)}, with the shape that the model has."
        )
    if read := [
        rv.name for rv in snapshot.outcomes if snapshot.container(rv) in snapshot.inputs.values()
    ]:
        raise ValueError(
            f"the model reads {listing(read)} through its pm.Data, which simulation would leave as "
            "it is. Use the observed variable itself as the predictor."
        )
    require_room(n, sum(values.size for values in fitted.observed.values()), "outcomes")
    truth = source.named(prior_points(source, n, rng))
    targets = [snapshot.variable(rv.name) for rv in fitted.outcomes]
    scenario = graph.Scenario(snapshot, targets, {name: x[0] for name, x in truth.items()})
    outcomes = dict(zip(fitted.outcomes, scenario.run(truth, rng), strict=True))
    return graph.flatten(fitted.in_order(truth)), outcomes


def _posterior(
    snapshot: graph.Snapshot, engine: Callable[..., Fit], rng: np.random.Generator
) -> np.ndarray:
    if engine is quap:  # the same approximation, without building a model and a Fit each round
        density = graph.Density(snapshot)
        return approximate(density, density.start(), DRAWS, rng)[1]
    fit = engine(graph.model_holding(snapshot), random_seed=rng)
    return graph.flatten(snapshot.in_order(fit.draws(DRAWS)))
