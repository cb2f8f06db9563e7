"""Tables that summarise a fit or some draws."""

from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from rethinking_pymc import diagnostics, graph, storage
from rethinking_pymc.errors import listing, unknown
from rethinking_pymc.fit import Fit, require_fit
from rethinking_pymc.inputs import numbers
from rethinking_pymc.intervals import checked_draws, pi, require_probability, sample_dims
from rethinking_pymc.predict import link


def precis(
    x: Any, prob: float = 0.89, var_names: str | Sequence[str] | None = None
) -> pd.DataFrame:
    """Mean, sd and percentile interval of each parameter, in the order declared.

    `x` is a Fit, draws or a DataFrame, whose text columns and gaps are passed over. A quap fit's
    table comes from its mode and covariance, so it needs no seed. Chains add `rhat` and `ess_bulk`.
    `var_names` picks variables, or elements such as `"a[female]"`. What is fixed is left out, such
    as the diagonal and the mirror half of a correlation matrix.

    >>> rp.precis(rp.quap(rp.models.m4_3()), var_names=["a", "b"]).round(2)
        mean    sd    5.5%   94.5%
    a  154.6  0.27  154.17  155.03
    b    0.9  0.04    0.84    0.97
    """
    require_probability(prob)
    wanted = [var_names] if isinstance(var_names, str) else var_names
    if isinstance(x, Fit):
        table = _of_fit(x, prob, wanted)
    elif isinstance(x, pd.DataFrame):
        table = _picked(_of_frame(x, prob), wanted)
    else:
        table = _picked(_of_draws(_elements(_as_variables(x)), prob), wanted)
    tails = [f"{100 * (1 + side * prob) / 2:.6g}%" for side in (-1, 1)]
    table.columns = pd.Index(["mean", "sd", *tails, *table.columns[4:]])
    return table


def _of_fit(fit: Fit, prob: float, wanted: Sequence[str] | None) -> pd.DataFrame:
    group, exact = fit.group(), fit.engine == "quap"
    parameters = list(fit.snapshot.shapes)
    derived = [variable.name for variable in fit.snapshot.model.deterministics]
    names = parameters + [name for name in derived if name in group and not exact]
    if wanted is not None:
        names = list(dict.fromkeys(name.split("[")[0] for name in wanted))
        for name in names:
            if name not in parameters + derived:
                raise ValueError(unknown("variable", name, parameters + derived))

    drawn = [name for name in names if not (exact and name in parameters)]
    tables = [_of_gaussian(fit, prob)] if exact else []
    if drawn:
        draws = _elements({n: group[n] if n in group else link(fit, var=n) for n in drawn})
        tables.append(_of_draws(draws, prob))
    table = pd.concat(tables) if len(tables) > 1 else tables[0]
    if diagnostics.has_chains(fit):
        chains = draws.to_numpy().reshape(group.sizes["chain"], group.sizes["draw"], -1)
        table = table.assign(**diagnostics.mixing(chains))
        diagnostics.warn_about_chains(fit, table)
    return _picked(table, wanted)


def _of_gaussian(fit: Fit, prob: float) -> pd.DataFrame:
    quap = fit.group("quap")
    mode, covariance, *bounds = (
        quap.variables[name].values for name in ("mode", "covariance", "lower", "upper")
    )
    sd = np.sqrt(np.diag(covariance))
    reach = NormalDist().inv_cdf((1 + prob) / 2) * sd
    rows = np.column_stack([mode, sd, *np.clip([mode - reach, mode + reach], *bounds)])
    varies = sd > 1e-12 * np.abs(mode)
    return pd.DataFrame(rows[varies], _names(quap)[varies], ["mean", "sd", "lower", "upper"])


def _names(quap: xr.Dataset) -> pd.Index:
    return pd.Index(quap.variables["parameter"].values.tolist())


def _of_draws(draws: pd.DataFrame, prob: float) -> pd.DataFrame:
    values = draws.to_numpy()
    lower, upper = pi(values, prob).T
    sd = values.std(axis=0, ddof=1) if len(values) > 1 else np.nan
    return pd.DataFrame(
        {"mean": values.mean(axis=0), "sd": sd, "lower": lower, "upper": upper}, draws.columns
    )


def _of_frame(frame: pd.DataFrame, prob: float) -> pd.DataFrame:
    numeric = frame.select_dtypes(["number", "bool"]).dropna(axis=1, how="all")
    if numeric.empty:
        raise ValueError(
            f"the table has no numbers to summarise. Its columns: {listing(frame.columns)}."
        )
    columns = [pd.DataFrame({name: checked_draws(x.dropna(), name)}) for name, x in numeric.items()]
    return pd.concat(_of_draws(column, prob) for column in columns)


def _as_variables(x: Any) -> dict[Any, xr.DataArray]:
    if isinstance(x, xr.DataTree):
        x = (x[storage.draws_name(x.children)] if x.children else x).dataset
    named = x if isinstance(x, Mapping) else {getattr(x, "name", None) or "x": x}
    variables = {}
    for name, values in named.items():
        if not isinstance(values, xr.DataArray):
            values = xr.DataArray(checked_draws(values, name)).rename(dim_0="sample")
        variables[name] = values
    return variables


def _elements(variables: Mapping[Any, xr.DataArray]) -> pd.DataFrame:
    """A column of draws for each element, less those that a matrix's form fixes."""
    columns = []
    for name, variable in variables.items():
        dims = sample_dims(variable)
        rest = [dim for dim in variable.dims if dim not in dims]
        values = checked_draws(variable.transpose(*dims, *rest), name)
        values = values.reshape(-1, *values.shape[len(dims) :])
        names = graph.element_names(str(name), [variable[dim].to_numpy().tolist() for dim in rest])
        table = pd.DataFrame(values.reshape(len(values), -1), columns=names)
        columns.append(table.loc[:, _informative(values).ravel()])
    if len({len(table) for table in columns}) != 1:
        raise ValueError(f"each of {listing(variables)} needs the same number of draws.")
    return pd.concat(columns, axis=1)


def _informative(values: np.ndarray) -> np.ndarray:
    keep = np.ones(values.shape[1:], bool)
    if values.ndim == 3 and values.shape[1] == values.shape[2] > 1 and len(values) > 1:
        keep = np.ptp(values, axis=0) > 1e-12 * np.abs(values).max(axis=0)
        if np.allclose(values, values.swapaxes(1, 2), rtol=1e-10, atol=0):
            keep = np.triu(keep)
    return keep


def _picked(table: pd.DataFrame, wanted: Sequence[str] | None) -> pd.DataFrame:
    if wanted is None:
        return table
    labels, rows = table.index.astype(str), []
    for name in wanted:
        if not (found := (labels == name) | labels.str.startswith(f"{name}[")).any():
            raise ValueError(unknown("variable", name, labels))
        rows += np.flatnonzero(found).tolist()
    return table.iloc[rows]


def _parameter_draws(fit: Fit) -> pd.DataFrame:
    group = fit.group()
    return _elements({name: group[name] for name in fit.snapshot.shapes})


def coef(fit: Fit) -> pd.Series:
    """Each parameter's mode for a quap fit, and its mean for any other.

    >>> rp.coef(rp.quap(rp.models.globe(12, 8))).round(2).to_dict()
    {'p': 0.6}
    """
    require_fit(fit)
    means = (
        _of_gaussian(fit, 0.89)["mean"] if fit.engine == "quap" else _parameter_draws(fit).mean()
    )
    return means.rename(None)


def vcov(fit: Fit) -> pd.DataFrame:
    """The covariance of the parameters: exact for a quap fit, and from the draws for any other.

    >>> rp.vcov(rp.quap(rp.models.m4_1())).round(3)
              mu  sigma
    mu     0.17  0.000
    sigma  0.00  0.085
    """
    require_fit(fit)
    if fit.engine != "quap":
        return _parameter_draws(fit).cov()
    quap, kept = fit.group("quap"), coef(fit).index
    return pd.DataFrame(quap["covariance"].to_numpy(), _names(quap), _names(quap)).loc[kept, kept]


def cov2cor(v: Any) -> Any:
    """A covariance matrix as correlations. A DataFrame keeps its labels.

    >>> rp.cov2cor([[4, -3], [-3, 9]])
    array([[ 1. , -0.5],
           [-0.5,  1. ]])
    """
    values = numbers(v, "v")
    if values.ndim != 2 or len(values) != values.shape[1] or (np.diag(values) <= 0).any():
        raise ValueError(
            "v must be a square matrix with variances above 0, as vcov gives; its shape is "
            f"{values.shape}."
        )
    sd = np.sqrt(np.diag(values))
    result = values / np.outer(sd, sd)
    return pd.DataFrame(result, v.index, v.columns) if isinstance(v, pd.DataFrame) else result
