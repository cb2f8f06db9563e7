"""Cross-validation by really fitting again, to set beside PSIS."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rethinking_pymc import graph
from rethinking_pymc.criteria import Outcomes, log_mean_exp, scored_outcomes, scored_rows, totals
from rethinking_pymc.errors import FitError, listing
from rethinking_pymc.fit import Fit, require_quap
from rethinking_pymc.inference.common import DRAWS, progress
from rethinking_pymc.inference.laplace import approximate, near_mode
from rethinking_pymc.inputs import Seed, group_codes
from rethinking_pymc.limits import require_count
from rethinking_pymc.new_rows import columns_by_row, replaced


def cross_validate(
    fit: Fit,
    folds: int | ArrayLike | None = None,
    *,
    pointwise: bool = False,
    var: Outcomes = None,
    draws: int = DRAWS,
    random_seed: Seed = None,
) -> pd.Series | pd.DataFrame:
    """The deviance of each row under a quap fit that has not seen it, as `refit` would give.

    By default one row is left out at a time. `folds` is a number of random folds, or a label for
    each row, to leave out whole groups. The result is laid out like that of `psis`.

    >>> fit = rp.quap(rp.models.m4_3())
    >>> round(float(rp.cross_validate(fit, folds=10, random_seed=1)["CV"]), -1)
    2150.0
    """
    require_quap(fit, "cross_validate")
    names = [rv.name for rv in scored_outcomes(fit, var)]
    snapshot, rng = fit.snapshot, np.random.default_rng(random_seed)
    columns = {variable.name: x for variable, x in columns_by_row(snapshot).items()}
    if not set(names) <= set(columns):
        raise ValueError(f"{listing(names)} must have a value for each row, to leave rows out.")
    labels = scored_rows(snapshot, snapshot.variable(names[0]), len(columns[names[0]]))
    fold_of = _folds(folds, len(labels), rng)

    def with_only(base: graph.Snapshot, rows: np.ndarray) -> graph.Snapshot:
        arrays = {base.variable(name): values[rows] for name, values in columns.items()}
        return replaced(base, arrays, labels[rows])

    lppd = np.empty(len(labels))
    with progress(fold_of.max() + 1, "cross_validate") as bar:
        for fold in range(fold_of.max() + 1):
            held_out = fold_of == fold
            training = graph.rebuilt_if_rigid(with_only(snapshot, ~held_out), snapshot)
            density = graph.Density(training)
            try:
                points = approximate(density, near_mode(fit, density), draws, rng)[1]
            except FitError as error:
                raise FitError(f"without row(s) {listing(labels[held_out])}, {error}") from error
            scorer = graph.Pointwise(
                training, [training.variable(n) for n in names], density.named(points)
            )
            log_lik = scorer.of(with_only(training, held_out))
            lppd[held_out] = log_mean_exp(log_lik.reshape(draws, held_out.sum(), -1).sum(axis=2))
            bar.update()
    table = pd.DataFrame({"CV": -2 * lppd, "lppd": lppd}, labels)
    return table if pointwise else totals(table)


def _folds(folds: int | ArrayLike | None, rows: int, rng: np.random.Generator) -> np.ndarray:
    if folds is None:
        fold_of = np.arange(rows)
    elif isinstance(folds, str):
        raise TypeError(f"folds takes the labels themselves, such as data[{folds!r}].")
    elif np.ndim(folds) == 0:
        require_count(folds, "folds", least=2)
        fold_of = rng.permutation(np.arange(max(rows, folds)) % folds)  # type: ignore[type-var, operator, arg-type]
    else:
        fold_of = group_codes({"folds": np.asarray(folds)}, "folds")[0]
    if len(fold_of) != rows or fold_of.max() == 0:
        raise ValueError(
            f"folds must be a number from 2 to {rows}, or {rows} labels that are not all alike."
        )
    return fold_of
