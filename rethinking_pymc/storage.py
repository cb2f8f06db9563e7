"""How a fit is laid out as an ArviZ DataTree, and whether a tree belongs to a model."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import NoReturn

import numpy as np
import xarray as xr

from rethinking_pymc import graph
from rethinking_pymc.errors import listing

type Groups = dict[str, Callable[[], xr.Dataset]]

_FINGERPRINT_DRAWS = 3


def draws_name(groups: Collection[str]) -> str:
    return "posterior" if "posterior" in groups else "prior"


def labelled(
    snapshot: graph.Snapshot, arrays: Mapping[graph.Variable, np.ndarray], lead: Sequence[str] = ()
) -> xr.Dataset:
    """Values of the model's variables with their dims and labels, behind the `lead` dims."""
    variables, coords = {}, {}
    for variable, values in arrays.items():
        axes = [*lead, *snapshot.axes(variable)]
        variables[variable.name] = (axes, values)
        dims = [*[None] * len(lead), *snapshot.dims(variable)]
        for axis, dim, length in zip(axes, dims, values.shape, strict=True):
            coords[axis] = snapshot.labels(dim, length)
    return xr.Dataset(variables, coords)


def groups(engine: str, density: graph.Density, chains: np.ndarray) -> Groups:
    """What every fit holds: its draws, its data, and a fingerprint of its model."""
    snapshot, points = density.snapshot, chains.reshape(-1, chains.shape[-1])

    def draws() -> xr.Dataset:
        values = density.named(points)
        values |= graph.deterministics(snapshot, graph.stored_deterministics(snapshot), values)
        by_chain = {
            snapshot.model[n]: x.reshape(*chains.shape[:2], *x.shape[1:]) for n, x in values.items()
        }
        return labelled(snapshot, by_chain, ("chain", "draw"))

    return {
        "prior" if engine == "prior" else "posterior": draws,
        **{
            name: partial(labelled, snapshot, data)
            for name, data in _data(snapshot).items()
            if data
        },
        "fingerprint": partial(_fingerprint, density, points[:_FINGERPRINT_DRAWS]),
    }


def _data(snapshot: graph.Snapshot) -> dict[str, dict[graph.Variable, np.ndarray]]:
    inputs = {v: snapshot.data[v].copy() for v in snapshot.inputs.values() if v in snapshot.data}
    observed = {rv: values.copy() for rv, values in snapshot.observed.items()}
    return {"observed_data": observed, "constant_data": inputs}


def _fingerprint(density: graph.Density, points: np.ndarray) -> xr.Dataset:
    terms = density.terms(points)
    return xr.Dataset(
        {
            "point": (("probe", "element"), points.copy()),
            "log_density": (("term", "probe"), np.array(list(terms.values()))),
            "name": ("term", np.array(list(terms), dtype=object)),
        }
    )


def verify(snapshot: graph.Snapshot, idata: xr.DataTree) -> None:
    """Refuse draws that did not come from this model and these data."""
    if not isinstance(idata, xr.DataTree) or not {"posterior", "prior"} & set(idata.children):
        raise TypeError("idata must be a DataTree with draws, as az.from_netcdf(path) returns.")
    expected = labelled(snapshot, {rv: snapshot.centre[rv.name] for rv in snapshot.parameters})
    stored = idata[draws_name(idata.children)].dataset
    for name, values in expected.items():
        if name not in stored:
            _refuse(f"they have no {name!r}, only {listing(stored.data_vars)}")
        if stored[name].dims[:2] != ("chain", "draw") or stored[name].shape[2:] != values.shape:
            _refuse(f"{name!r} has shape {stored[name].shape}, not (chain, draw) + {values.shape}")
        for dim in values.dims:
            if dim in stored.coords and list(map(str, stored[dim].values)) != list(
                map(str, values[dim].values)
            ):
                _refuse(f"the labels of {dim!r} differ")
    for group, data in _data(snapshot).items():
        kept = idata[group].dataset if group in idata.children else {}
        for variable, array in data.items():
            if variable.name in kept and not _same(
                np.atleast_1d(kept[variable.name]), np.atleast_1d(array)
            ):
                _refuse(f"they were fitted to other values of {variable.name!r}")

    density = graph.Density(snapshot)
    if "fingerprint" in idata.children:
        _verify_fingerprint(density, idata["fingerprint"].dataset)
    elif "sample_stats" in idata.children:
        _verify_sampler_density(density, stored, idata["sample_stats"].dataset)


def _verify_fingerprint(density: graph.Density, stored: xr.Dataset) -> None:
    before = dict(zip(stored["name"].values.tolist(), stored["log_density"].values, strict=True))
    if odd := set(before) ^ {variable.name for variable in density.snapshot.equations.totals}:
        _refuse(f"only one of them has {listing(sorted(odd))}")
    # The order of declaration is no part of a model.
    names = [name for name in before if name in density.snapshot.shapes]
    shapes = [density.snapshot.shapes[name] for name in names]
    parts = dict(zip(names, graph.unflatten(stored["point"].values, shapes), strict=True))
    for name, now in density.terms(graph.flatten(density.snapshot.in_order(parts))).items():
        if not _same(before[name], now):
            _refuse(f"the distribution of {name!r} differs, in a prior or in how it is computed")


def _verify_sampler_density(density: graph.Density, draws: xr.Dataset, stats: xr.Dataset) -> None:
    """Draws from plain PyMC have no fingerprint, but NUTS records its own log density."""
    name = next((name for name in ("lp", "logp") if name in stats), None)
    if (
        name is None
        or density.discrete
        or stats[name].shape != (draws.sizes["chain"], draws.sizes["draw"])
    ):
        return
    first = {
        rv.name: draws[rv.name].values[0, :_FINGERPRINT_DRAWS] for rv in density.snapshot.parameters
    }
    now = density.sampling_density(density.unconstrain(graph.flatten(list(first.values()))))
    if not np.allclose(now, stats[name].values[0, :_FINGERPRINT_DRAWS], rtol=1e-7, atol=1e-4):
        _refuse("their log density differs, because of a prior or of how the mean is computed")


def _same(first: np.ndarray, second: np.ndarray) -> bool:
    same_shape = first.shape == second.shape
    scale = min(1.0, np.abs(second[np.isfinite(second)]).max(initial=0))
    return same_shape and np.allclose(first, second, rtol=1e-9, atol=1e-9 * scale, equal_nan=True)


def _refuse(reason: str) -> NoReturn:
    raise ValueError(
        f"these draws are not from this model: {reason}. Build the model as it was when they were "
        "made, or fit it again."
    )
