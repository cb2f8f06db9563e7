"""Estimates of how well a fit would predict new rows, on the book's deviance scale."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import xarray as xr

from rethinking_pymc import graph
from rethinking_pymc.errors import FitError, listing, unknown, warn
from rethinking_pymc.fit import Fit, require_fit
from rethinking_pymc.inputs import Table
from rethinking_pymc.limits import require_room
from rethinking_pymc.new_rows import with_rows

type Outcomes = str | Sequence[str] | None

HIGHEST_K = 0.7
_SMOOTHED_TOGETHER = 32  # rows, whose draws then stay in the processor's cache


def log_likelihood(
    fit: Fit, data: Table | None = None, var: Outcomes = None, *, draws: int | None = None
) -> xr.DataArray:
    """The log probability of each row's outcome at each draw: a DataArray (sample, row).

    `data` holds other rows to score, inputs and outcome. With several outcomes, `var` names one,
    or a list whose terms are added row by row.

    >>> rp.log_likelihood(rp.quap(rp.models.m4_1()), draws=10).shape
    (10, 352)
    """
    outcomes = scored_outcomes(fit, var)
    rows = None if data is None else with_rows(fit.snapshot, data)
    snapshot, samples = rows or fit.snapshot, fit.draws(draws)
    outcome = snapshot.variable(outcomes[0].name)
    require_room(len(next(iter(samples.values()))), snapshot.observed[outcome].size, "rows")
    values = graph.Pointwise(fit.snapshot, outcomes, samples).of(rows)
    labels = scored_rows(snapshot, outcome, values.shape[1])
    return xr.DataArray(values, {"row": labels}, ("sample", "row"), outcome.name)


def waic(fit: Fit, pointwise: bool = False, var: Outcomes = None) -> pd.Series | pd.DataFrame:
    """The widely applicable information criterion, -2 (lppd - penalty). Smaller is better.

    With `pointwise`, a row for each observation. `var` is as for `log_likelihood`.

    >>> score = rp.waic(rp.quap(rp.models.m4_3(), random_seed=1))
    >>> round(float(score["WAIC"]), -1), round(float(score["penalty"]))
    (2150.0, 3)
    """

    def score(log_lik: np.ndarray) -> dict[str, np.ndarray]:
        lppd, penalty = log_mean_exp(log_lik), log_lik.var(axis=0)
        return {"WAIC": -2 * (lppd - penalty), "lppd": lppd, "penalty": penalty}

    table = _by_row(fit, var, score)
    return table if pointwise else totals(table)


def psis(fit: Fit, pointwise: bool = False, var: Outcomes = None) -> pd.Series | pd.DataFrame:
    """Leave-one-out deviance by Pareto-smoothed importance sampling. Smaller is better.

    As in R, `lppd` is the leave-one-out value. With `pointwise`, a row for each observation, with
    its Pareto `k`. A `FitWarning` names the rows whose k is above 0.7, where the estimate fails.
    k is NaN where draws repeat too often to show a tail, as on a coarse grid.

    >>> round(float(rp.psis(rp.quap(rp.models.m4_3(), random_seed=1))["PSIS"]), -1)
    2150.0
    """

    table = _by_row(fit, var, _psis_scores)
    if len(high := table["k"][table["k"] > HIGHEST_K].sort_values(ascending=False)):
        warn(
            f"Pareto k is above {HIGHEST_K}, up to {high.max():.2f}, in row(s) "
            f"{listing(high.index)}: they sway the fit so much that PSIS is unreliable. See "
            "psis(fit, pointwise=True); try a thicker-tailed outcome, or cross_validate."
        )
    return table if pointwise else totals(table)


def _psis_scores(log_lik: np.ndarray) -> dict[str, np.ndarray]:
    # Smoothing is nearly all of the time, and rows of counts or ratings often repeat. Only equal
    # rows agree to the last digit in two random sums.
    probes = np.random.default_rng(0).random((2, len(log_lik)))
    sums = np.einsum("pd,dr->pr", probes, log_lik)
    _, distinct, kinds = np.unique(sums, return_index=True, return_inverse=True, axis=1)
    parts = []
    for rows in np.array_split(distinct, math.ceil(len(distinct) / _SMOOTHED_TOGETHER)):
        some = log_lik.T[rows].T  # each row's draws side by side in memory
        log_weights, k = smoothed(-some)
        parts.append([log_mean_exp(log_weights + some) + np.log(len(some)), log_mean_exp(some), k])
    left_out, lppd, k = np.concatenate(parts, axis=1)[:, kinds]
    return {"PSIS": -2 * left_out, "lppd": left_out, "penalty": lppd - left_out, "k": k}


def smoothed(log_ratios: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """ArviZ's normalised log weights and Pareto k, for each column of (draw, column)."""
    from arviz_stats.base import array_stats

    if (draws := len(log_ratios)) < 100:
        raise ValueError(f"Pareto smoothing needs 100 draws or more, not {draws}.")
    # Where the largest ratio fills the whole tail there is nothing to smooth, and ArviZ refuses.
    tail = int(min(draws / 5, 3 * math.sqrt(draws)))
    flat = (log_ratios > log_ratios.max(axis=0) - 1e-9).sum(axis=0) >= tail
    log_weights, k = log_ratios.copy(order="F"), np.zeros(len(flat))
    log_weights[:, flat] -= log_mean_exp(log_ratios[:, flat]) + np.log(draws)
    if not flat.all():
        # ArviZ takes log likelihoods, and turns them into ratios itself.
        log_weights.T[~flat], k[~flat] = array_stats.psislw(-log_ratios.T[~flat], r_eff=1, axis=-1)
    return log_weights, k


def log_mean_exp(values: np.ndarray) -> np.ndarray:
    top = values.max(axis=0)
    return top + np.log(np.exp(values - top).mean(axis=0))


def totals(table: pd.DataFrame) -> pd.Series:
    """A pointwise table summed, with the standard error of its first column."""
    deviance = table.iloc[:, 0]
    # R's WAIC divides this variance by n, and its PSIS by n - 1.
    std_err = np.sqrt(len(table) * deviance.var(ddof=int(deviance.name != "WAIC")))
    return pd.Series({**table.drop(columns="k", errors="ignore").sum(), "std_err": std_err})


def scored_outcomes(fit: Fit, var: Outcomes) -> list[graph.Variable]:
    require_fit(fit)
    known = {rv.name: rv for rv in fit.snapshot.outcomes}
    if fit.engine == "prior" or not known:
        raise ValueError("scoring needs a posterior fit of a model with an observed variable.")
    if var is None and len(known) > 1:
        raise ValueError(
            f"the model has several outcomes: {listing(known)}. Say which to score with var=; a "
            "list scores them together."
        )
    names = (
        list(known) if var is None else [var] if isinstance(var, str) else list(dict.fromkeys(var))
    )
    for name in names or [""]:
        if name not in known:
            raise ValueError(unknown("outcome", name, known))
    return [known[name] for name in names]


def scored_rows(snapshot: graph.Snapshot, outcome: graph.Variable, terms: int) -> pd.Index:
    shape = snapshot.observed[outcome].shape
    if len(shape) > 1 and terms == math.prod(shape):
        return pd.Index(snapshot.element_names(outcome, shape))
    return snapshot.labels(snapshot.dims(outcome)[0] if shape else None, terms)


def _by_row(
    fit: Fit, var: Outcomes, score: Callable[[np.ndarray], dict[str, np.ndarray]]
) -> pd.DataFrame:
    outcomes = scored_outcomes(fit, var)
    pointwise = graph.Pointwise(fit.snapshot, outcomes, fit.draws())
    labels = scored_rows(fit.snapshot, outcomes[0], math.prod(pointwise.shape))
    if len(labels) == 1 and fit.snapshot.observed[outcomes[0]].size > 1:
        raise ValueError(
            f"{outcomes[0].name!r} is one joint observation, so it has no rows to score one by "
            "one. Write it as independent rows given a latent variable."
        )
    parts: list[pd.DataFrame] = []
    for block in pointwise.blocks():
        if (broken := ~np.isfinite(block.sum(axis=0))).any():
            row = labels[sum(map(len, parts)) + broken.argmax()]
            raise FitError(
                f"some draws make row {listing([row])} of {outcomes[0].name!r} impossible, so it "
                "has no score. Keep the parameters in range with their priors, or use nuts."
            )
        parts.append(pd.DataFrame(score(block)))
    return pd.concat(parts).set_axis(labels)
