"""Intervals, tables and comparisons."""

import numpy as np
import pandas as pd
import pymc as pm
import pytest
import xarray as xr
from reference_values import entries
from scipy import stats

import rethinking_pymc as rp
from rethinking_pymc.graph import likelihood
from rethinking_pymc.models import adults, globe, m4_1, m4_3, m5_1, m5_2, m5_3

SKEWED = stats.beta(4, 1).ppf((np.arange(20_000) + 0.5) / 20_000)


def test_intervals_of_a_skewed_posterior():
    np.testing.assert_allclose(rp.pi(SKEWED, 0.5), [0.25**0.25, 0.75**0.25], atol=1e-4)
    np.testing.assert_allclose(rp.hpdi(SKEWED, 0.5), [0.5**0.25, 1], atol=1e-4)
    assert rp.chainmode(stats.beta(7, 4).ppf(SKEWED**4)) == pytest.approx(2 / 3, abs=0.01)


@pytest.mark.parametrize("interval", [rp.pi, rp.hpdi])
def test_an_interval_a_row_whatever_the_container(interval):
    draws = SKEWED[:, None] + [0, 10, 20]
    expected = interval(SKEWED) + np.array([[0], [10], [20]])
    chains = xr.DataArray(draws.reshape(4, -1, 3), dims=["chain", "draw", "row"])
    for x in (
        draws,
        pd.DataFrame(draws),
        chains,
        chains.T,
        xr.DataArray(draws.T, dims=["row", "sample"]),
    ):
        np.testing.assert_allclose(interval(x), expected)
    assert interval(xr.Dataset({"a": chains}))["a"].dims == ("row", "bound")


@pytest.mark.parametrize("summary", [rp.pi, rp.hpdi, rp.precis])
@pytest.mark.parametrize(
    ("draws", "prob", "message"),
    [(SKEWED, 89, "0.89"), ([1, np.nan], 0.5, "1 missing"), ([], 0.5, "no draws")],
)
def test_bad_draws_and_probabilities(summary, draws, prob, message):
    with pytest.raises(ValueError, match=message):
        summary(draws, prob)


def test_precis_of_a_table_skips_text_and_gaps():
    table = rp.precis(pd.DataFrame({"x": [1, 2, 3, None], "name": list("abcd")}), prob=0.5)
    assert table.to_dict("index") == {"x": {"mean": 2, "sd": 1, "25%": 1.5, "75%": 2.5}}


def test_precis_shows_a_correlation_once_and_picks_by_name():
    with pm.Model(coords={"x": list("abc")}) as model:
        rp.models.lkj_cholesky("Rho", 2, "x")
    fit = rp.prior(model, draws=100)
    assert rp.precis(fit, var_names="Rho").index.tolist() == ["Rho[a, b]", "Rho[a, c]", "Rho[b, c]"]
    assert rp.precis(fit, var_names=["Rho[a, c]"]).index.tolist() == ["Rho[a, c]"]
    with pytest.raises(ValueError, match="nearest is 'Rho'"):
        rp.precis(fit, var_names="rho")


def test_the_correlation_of_an_uncentred_line():
    correlations = rp.cov2cor(rp.vcov(rp.quap(m4_3(centered=False))))
    assert correlations.loc["a", "b"] == pytest.approx(-0.989801, abs=1e-5)


def test_a_contrast_goes_by_label():
    fit = rp.quap(rp.models.m5_8(), random_seed=1)
    assert float(rp.contrast(fit, "male", "female").mean()) == pytest.approx(
        142.578 - 134.910, abs=0.15
    )
    with pytest.raises(ValueError, match="no group 'man'"):
        rp.contrast(fit, "man", "female")


@pytest.mark.parametrize("criterion", ["waic", "psis"])
def test_every_part_of_a_criterion_matches_r(criterion):
    expected = entries("quap_ch04")["m4_3"][criterion]
    score = getattr(rp, criterion)(rp.quap(m4_3(), draws=10_000, random_seed=1))
    r_values = [expected[part] for part in ("value", "lppd", "penalty", "std_err")]
    np.testing.assert_allclose(score, r_values, atol=4 * expected["mc_sd"])


@pytest.mark.parametrize("points", [5, 10, 20, 1000])
def test_psis_of_repeated_rows_and_draws_is_the_exact_leave_one_out(points):
    tosses, p = np.array([1, 0, 1, 1, 1, 0, 1, 0, 1]), np.linspace(0, 1, points)
    with pm.Model() as model:
        pm.Bernoulli("W", pm.Uniform("p"), observed=tosses)
    table = rp.psis(rp.grid(model, {"p": p}, draws=20_000, random_seed=1), pointwise=True)
    # On the grid's inner points, as no draw lies at 0 or 1.
    p = p[1:-1]
    whole = (p**6 * (1 - p) ** 3).sum()
    left_out = [whole / (p ** (6 - w) * (1 - p) ** (2 + w)).sum() for w in tosses]
    np.testing.assert_allclose(table["lppd"], np.log(left_out), atol=0.02)


def test_compare_follows_its_definitions():
    fits = {b.__name__: rp.quap(b(), random_seed=1) for b in (m5_2, m5_3, m5_1)}
    table = rp.compare(fits)
    assert table.index.tolist() == ["m5_1", "m5_3", "m5_2"]
    gap = (
        rp.waic(fits["m5_2"], pointwise=True)["WAIC"]
        - rp.waic(fits["m5_1"], pointwise=True)["WAIC"]
    )
    assert table.loc["m5_2", ["dWAIC", "dSE"]].tolist() == pytest.approx(
        [gap.sum(), 50**0.5 * gap.std()]
    )
    assert table["weight"].iloc[2] / table["weight"].iloc[0] == pytest.approx(
        np.exp(-gap.sum() / 2)
    )
    with pytest.warns(rp.FitWarning, match="m5_3: Pareto k.*'ID'"):
        rp.compare({"m5_3": fits["m5_3"]}, func=rp.psis)


def test_fits_of_other_rows_are_not_compared():
    fit, people = rp.quap(m4_1()), adults()
    for other in people.head(100), people.iloc[::-1], people.eval("height = height + 1"):
        with pytest.raises(ValueError, match="cannot be compared"):
            rp.compare({"all": fit, "other": rp.quap(m4_1(other))})
    with pm.Model() as tosses:
        pm.Bernoulli("W", pm.Uniform("p"), observed=[1] * 6 + [0] * 3)
    with pytest.raises(ValueError, match="1 and 9 rows"):
        rp.compare({"summed": rp.quap(globe()), "single": rp.quap(tosses)})


@pytest.mark.parametrize("tied", [False, True])
def test_scores_are_the_same_in_blocks(monkeypatch, tied):
    with pm.Model() as model:
        x = pm.Data("x", adults()["weight"])
        pm.Normal(
            "y",
            154 + pm.Normal("b") * (x - (x.mean() if tied else 45)),
            5,
            observed=adults()["height"],
        )
    fit = rp.quap(model, draws=200)
    whole = rp.waic(fit, pointwise=True)
    monkeypatch.setattr(likelihood, "_BLOCK", 200 * 100)
    pd.testing.assert_frame_equal(rp.waic(fit, pointwise=True), whole)
