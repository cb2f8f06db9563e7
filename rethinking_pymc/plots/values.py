"""The values that several plots start from: a user's arrays, and the rows that a fit holds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from rethinking_pymc import graph
from rethinking_pymc.errors import listing, unknown
from rethinking_pymc.fit import Fit, require_fit
from rethinking_pymc.inputs import numbers

GRID_POINTS = 100


def flat(values: ArrayLike, name: str) -> np.ndarray:
    """One or more numbers along a single axis."""
    column = numbers(values, name)
    if column.ndim != 1 or column.size == 0:
        raise ValueError(f"{name} must be a flat list of numbers, but has shape {column.shape}.")
    return column


def sample_first(draws: ArrayLike, name: str) -> np.ndarray:
    """Draws as numbers, with `sample` as the first axis where they are labelled."""
    if isinstance(draws, xr.DataArray) and "sample" in draws.dims:
        draws = draws.transpose("sample", ...)
    return numbers(draws, name)


def stored(fit: Fit, group: str) -> Mapping[Any, Any]:
    """The variables in a group of the fit's `idata`; none if it has no such group."""
    require_fit(fit)
    return fit.group(group).data_vars if group in fit.group_names else {}


def training_input(fit: Fit, x: str) -> np.ndarray:
    """The values that the input `x` had in the fit."""
    if not isinstance(x, str):
        raise TypeError("x must be the name of an input. Its values go in grid=.")
    inputs = stored(fit, "constant_data")
    if x not in inputs:
        raise ValueError(unknown("input", x, inputs) + " An input is declared with pm.Data.")
    return inputs[x].to_numpy()


def training_outcome(fit: Fit, y: str | None, otherwise: str = "") -> xr.DataArray:
    """The outcome `y`, or the only one. `otherwise` adds a second way out to the error."""
    outcomes = stored(fit, "observed_data")
    if y is None and len(outcomes) != 1:
        raise ValueError(
            f"the model's outcomes are {listing(outcomes)}. Name one with y={otherwise}."
        )
    if y is not None and y not in outcomes:
        raise ValueError(unknown("outcome", y, outcomes))
    return outcomes[y or next(iter(outcomes))]


def sweep(
    fit: Fit, x: str, seen: np.ndarray, at: Mapping[str, Any], grid: ArrayLike | None
) -> dict[str, Any]:
    """Rows in which `x` rises, along `grid` or over the range `seen`, while `at` stands still."""
    if several := [name for name, value in at.items() if np.ndim(value)]:
        raise ValueError(f"at= takes one value of {listing(several)}. Draw a plot for each.")
    if grid is None:
        grid = np.linspace(seen.min(), seen.max(), GRID_POINTS)
        if graph.needs_whole_numbers(fit.snapshot, fit.snapshot.variable(x)):
            grid = np.unique(np.round(grid))
    return {x: np.sort(flat(grid, "grid")), **at}
