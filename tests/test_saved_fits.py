"""A fit saved as NetCDF opens as it was, and only with its own model."""

import pickle
import subprocess
import sys
from pathlib import Path

import arviz as az
import numpy as np
import pandas as pd
import pymc as pm
import pytest
from reference_values import assert_matches_quap, entries

import rethinking_pymc as rp
from rethinking_pymc.models import adults, globe, m4_1, m4_3, m5_8

REOPEN = """
import pickle, sys, pathlib, arviz as az, rethinking_pymc as rp
for path in pathlib.Path(sys.argv[1]).glob("*.nc"):
    fit = rp.Fit(rp.models.m4_3(), az.from_netcdf(path))
    results = rp.precis(fit), rp.link(fit, {"weight": [50]}), rp.sim(fit, draws=9, random_seed=1)
    path.with_suffix(".pickle").write_bytes(pickle.dumps(results))
"""


def reopened(fit, model, folder):
    fit.idata.to_netcdf(folder / "fit.nc")
    return rp.Fit(model, az.from_netcdf(folder / "fit.nc"))


def test_every_engine_opens_in_a_new_process(tmp_path):
    axes = {
        "a": np.linspace(153, 156, 9),
        "b": np.linspace(0.7, 1.1, 9),
        "sigma": np.linspace(4, 6, 9),
    }
    fits = [engine(m4_3(), random_seed=1) for engine in (rp.prior, rp.quap, rp.metropolis, rp.nuts)]
    fits.append(rp.grid(m4_3(), axes))
    for fit in fits:
        fit.idata.to_netcdf(tmp_path / f"{fit.engine}.nc")
    subprocess.run([sys.executable, "-c", REOPEN, tmp_path], check=True)
    for fit in fits:
        table, means, heights = pickle.loads((tmp_path / f"{fit.engine}.pickle").read_bytes())
        pd.testing.assert_frame_equal(table, rp.precis(fit))
        assert means.equals(rp.link(fit, {"weight": [50]}))
        assert heights.equals(rp.sim(fit, draws=9, random_seed=1))


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([f"né {i % 7}" for i in range(352)]),
        pd.date_range("2020-01-01", periods=352),
        pd.MultiIndex.from_product([["a", "b"], range(176)]),
        pd.Index([1, "x"] * 176),
    ],
)
def test_any_row_labels_survive(index, tmp_path):
    people = adults().set_axis(index)
    fit = rp.quap(m4_3(people), draws=20)
    assert rp.link(reopened(fit, m4_3(people), tmp_path)).equals(rp.link(fit))


def test_group_labels_and_refits_survive(tmp_path):
    fit = rp.quap(m5_8())
    assert rp.precis(reopened(fit, m5_8(), tmp_path)).equals(rp.precis(fit))
    fewer = rp.refit(rp.quap(m4_3()), adults().head(50))
    fewer.idata.to_netcdf(tmp_path / "fewer.nc")
    assert rp.link(rp.Fit(fewer.model, az.from_netcdf(tmp_path / "fewer.nc"))).equals(
        rp.link(fewer)
    )


@pytest.mark.parametrize("engine", [rp.quap, rp.prior])
@pytest.mark.parametrize(
    ("other", "message"),
    [
        (globe, "no 'p'"),
        (lambda: m4_3(centered=False), "'height' differs"),
        (lambda: m4_3(adults().head(100)), "labels of|other values"),
        (lambda: rp.with_priors(m4_3(), a=pm.Normal.dist(178, 21)), "'a' differs"),
        (lambda: rp.with_priors(m4_3(), sigma=pm.Uniform.dist(0, 51)), "'sigma' differs"),
    ],
)
def test_the_wrong_model_is_refused(engine, other, message, tmp_path):
    with pytest.raises(ValueError, match=f"not from this model.*({message})"):
        reopened(engine(m4_3(), draws=20), other(), tmp_path)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::rethinking_pymc.errors.FitWarning")
@pytest.mark.parametrize("sampler", ["nutpie", "pymc"])
def test_draws_from_plain_pymc_pair_with_their_model_only(sampler):
    idata = pm.sample(
        300,
        tune=300,
        chains=2,
        cores=1,
        model=m4_1(),
        nuts_sampler=sampler,
        progressbar=False,
        random_seed=1,
    )
    assert rp.precis(rp.Fit(m4_1(), idata)).loc["mu", "mean"] == pytest.approx(154.6, abs=0.15)
    with pytest.raises(ValueError, match="not from this model"):
        rp.Fit(rp.with_priors(m4_1(), mu=pm.Normal.dist(170, 20)), idata)


def test_a_fit_is_frozen_and_arviz_reads_it():
    fit = rp.quap(m4_1(), random_seed=1)
    with pytest.raises(AttributeError, match="cannot be changed"):
        fit.model = None
    assert float(az.summary(fit.idata, kind="stats").loc["mu", "mean"]) == pytest.approx(
        154.6, abs=0.5
    )


def test_a_file_from_the_first_release_still_opens():
    fit = rp.Fit(m4_3(), az.from_netcdf(Path(__file__).parent / "saved" / "m4_3_quap.nc"))
    assert_matches_quap(fit, entries("quap_ch04")["m4_3"])
    assert float(rp.link(fit, {"weight": 60}).mean()) == pytest.approx(168.16, abs=0.3)


def in_single_precision():
    x = np.float32([0.3, 1.1, 1.9])
    with pm.Model() as model:
        rate = pm.Gamma("rate", np.float32(30.1), np.float32(20.3))
        pm.Poisson("y", pm.math.exp(pm.Normal("b", 0, x.std()) * x) * rate, observed=[1, 0, 4])
    return model


def test_a_file_with_rounded_constants_from_the_first_release_still_opens():
    saved = az.from_netcdf(Path(__file__).parent / "saved" / "single_precision_prior.nc")
    fit = rp.Fit(in_single_precision(), saved)
    assert rp.coef(fit)["rate"] == pytest.approx(30.1 / 20.3, abs=0.15)
