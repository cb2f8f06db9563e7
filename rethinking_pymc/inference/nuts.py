"""Hamiltonian Monte Carlo with the No-U-Turn sampler, through nutpie."""

import threading
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pymc as pm
import xarray as xr
from threadpoolctl import threadpool_limits

from rethinking_pymc import graph
from rethinking_pymc.diagnostics import warn_about_chains
from rethinking_pymc.errors import FitError, warn
from rethinking_pymc.fit import Fit
from rethinking_pymc.inference import common
from rethinking_pymc.inputs import Seed

_STATS = ["diverging", "energy", "depth", "maxdepth_reached", "n_steps", "step_size", "logp"]


def nuts(
    model: pm.Model | None = None,
    start: Mapping[str, Any] | None = None,
    *,
    draws: int = common.DRAWS,
    tune: int = 1000,
    chains: int = 4,
    target_accept: float = 0.95,
    random_seed: Seed = None,
) -> Fit:
    """Draws from NUTS, the book's `ulam`. `draws` counts all chains together.

    One `FitWarning` names the parameters if transitions diverged, R-hat is high or ESS is low.
    Ctrl-C stops the sampler and keeps the draws so far. Discrete parameters get PyMC's own steps.

    >>> fit = rp.nuts(rp.models.globe(6, 3), random_seed=1)
    >>> round(float(rp.coef(fit)["p"]), 1)
    0.6
    """
    density = common.checked_density(model, draws)
    if not 0 < target_accept < 1:
        raise ValueError(
            f"target_accept must lie between 0 and 1, such as 0.99, not {target_accept}."
        )
    settings = {
        "draws": common.draws_per_chain(draws, chains, tune),
        "tune": tune,
        "chains": chains,
        "target_accept": target_accept,
    }
    seed = int(np.random.default_rng(random_seed).integers(2**32))
    sample = _with_pymc if density.discrete else _with_nutpie
    points, stats = sample(density, density.start(start), start or (), seed, settings)
    if points.shape[1] < settings["draws"]:
        warn(
            f"sampling was interrupted: the fit has {len(points)} chain(s) of {points.shape[1]} "
            "draws."
        )
    fit = Fit.from_draws("nuts", density, points, sample_stats=lambda: stats)
    warn_about_chains(fit)
    return fit


def _with_nutpie(
    density: graph.Density,
    start: np.ndarray,
    named: Collection[str],
    seed: int,
    settings: dict[str, Any],
) -> tuple[np.ndarray, xr.Dataset]:
    import nutpie
    import scipy.linalg  # noqa: F401  (its BLAS can be limited only once it is loaded)

    def near_start(chain_seed: int) -> np.ndarray:
        """Chains start apart, so that R-hat means something, but where the data are possible."""
        noise = np.random.default_rng(chain_seed).uniform(-reach, reach)
        points = start + noise * np.append(np.logspace(0, -8, 9), 0)[:, None]
        with lock:
            return points[np.isfinite(density.sampling_density(points)).argmax()]

    lock = threading.Lock()
    reach = np.array([0.05 if rv.name in named else 1.0 for rv in density.owners])
    compiled, cores = graph.for_nutpie(density, near_start)
    total = settings["chains"] * (settings["tune"] + settings["draws"])
    # The chains fill the cores, so threads within linear algebra would only fight them.
    with common.progress(total, "nuts") as bar, threadpool_limits(1):
        try:
            trace = nutpie.sample(
                compiled,
                seed=seed,
                cores=cores,
                save_warmup=False,
                progress_bar=False,
                progress_callback=lambda chains: bar.update(
                    sum(c.finished_draws for c in chains) - bar.n
                ),
                **settings,
            )
        except RuntimeError as error:
            raise FitError(
                f"NUTS could not sample ({error}). Pass start= with plausible values."
            ) from error
    free, stats = _finished(trace)
    points = density.constrain(free.reshape(-1, start.size))
    return points.reshape(*free.shape[:2], -1), stats


def _finished(trace: xr.DataTree) -> tuple[np.ndarray, xr.Dataset]:
    """After Ctrl-C the chains differ in length: keep the rectangle with the most draws."""
    free = trace["posterior"]["free"].to_numpy()
    lengths = np.isfinite(free).all(axis=2).sum(axis=1)
    draws = max(lengths, key=lambda length: length * (lengths >= length).sum())
    if draws < 4:
        raise KeyboardInterrupt("interrupted during warm-up, so there are no draws to keep.")
    chains = np.flatnonzero(lengths >= draws)
    stats = trace["sample_stats"].to_dataset()[_STATS].isel(chain=chains, draw=slice(draws))
    return free[chains, :draws], stats.assign_coords(chain=range(len(chains))).drop_attrs()


def _with_pymc(
    density: graph.Density,
    start: np.ndarray,
    named: Collection[str],
    seed: int,
    settings: dict[str, Any],
) -> tuple[np.ndarray, xr.Dataset]:
    snapshot = density.snapshot
    if len(density.discrete) == len(snapshot.parameters):
        settings = {name: value for name, value in settings.items() if name != "target_accept"}
    trace = pm.sample(
        model=snapshot.model if snapshot.is_current() else graph.model_holding(snapshot),
        initvals={name: x[0] for name, x in density.named(density.constrain(start[None])).items()},
        var_names=list(snapshot.shapes),
        random_seed=seed,
        cores=1,  # more would need a __main__ guard on macOS and Windows
        compute_convergence_checks=False,
        progressbar=not common.progress(0, "").disable,
        **settings,
    )
    arrays = [trace["posterior"][name].to_numpy() for name in snapshot.shapes]
    points = np.concatenate([x.reshape(*x.shape[:2], -1) for x in arrays], axis=2)
    return points.astype(float), trace["sample_stats"].to_dataset().drop_attrs()
