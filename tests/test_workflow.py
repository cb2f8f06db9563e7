"""refit, with_priors, calibrate, check and cross_validate."""

import functools

import numpy as np
import pandas as pd
import pymc as pm
import pytest
from matplotlib.figure import Figure
from reference_values import entries
from scipy import stats

import rethinking_pymc as rp
from rethinking_pymc.models import adults, globe, m4_1, m4_3
from rethinking_pymc.plots.calibration import rank_gaps

Y = np.random.default_rng(0).normal(1, 1, 12)


def known_spread(sigma=1.0, dims=None):
    with pm.Model(coords={"row": range(Y.size)}) as model:
        pm.Normal("y", pm.Normal("mu", 0, 2), sigma, observed=Y, dims=dims)
    return model


def test_refit_keeps_the_centring_and_leaves_the_fit_alone():
    fit, men = rp.quap(m4_3()), adults().query("male == 1")
    again = rp.refit(fit, men)
    with pm.Model() as same:
        a, b = pm.Normal("a", 178, 20), pm.LogNormal("b", 0, 1)
        mu = a + b * (men["weight"] - adults()["weight"].mean()).to_numpy()
        pm.Normal("height", mu, pm.Uniform("sigma", 0, 50), observed=men["height"])
    np.testing.assert_allclose(rp.precis(again), rp.precis(rp.quap(same)), rtol=1e-5)
    assert rp.link(again)["row"].values.tolist() == men.index.tolist()
    assert rp.link(fit).shape == (4000, 352) and len(fit.model.coords["row"]) == 352


def test_refits_in_a_row_take_nothing_from_each_other():
    """Inputs of 0 and 1 let steps be left out, and the prior's sd is an input too."""
    with pm.Model(coords={"row": range(12)}) as model:
        x, shift = pm.Data("x", np.ones(12), dims="row"), pm.Data("shift", np.zeros(12), dims="row")
        b = pm.Normal("b", 0, pm.Data("sd", 1.0))
        pm.Normal("y", b * x + shift, 1, observed=Y, dims="row")
    fit = rp.quap(model)
    for x, shift, sd in [(np.arange(12.0), Y / 2, 1), (np.ones(12), 0 * Y, 0.1), (Y, -Y, 1)]:
        again = rp.refit(fit, {"x": x, "shift": shift, "sd": sd, "y": Y})
        precision = x @ x + sd**-2
        exact = [x @ (Y - shift) / precision, precision**-0.5]
        np.testing.assert_allclose(rp.precis(again).loc["b", ["mean", "sd"]], exact, rtol=1e-6)


def test_refit_has_the_checks_of_quap():
    fit, people = rp.quap(m4_3()), adults()
    with pytest.raises(rp.FitError, match="'sigma' is at 50"):
        rp.refit(fit, people.eval("height = height * 100"))
    with pytest.raises(ValueError, match="'weight' is not given"):
        rp.refit(fit, {"height": people["height"]})
    tosses = rp.quap(globe())
    assert rp.coef(rp.refit(tosses, {"N": 40, "W": 10}))["p"] == pytest.approx(0.25)
    for counts, message in [({"W": 10}, "'W' is impossible"), ({"W": 2.5}, "whole number")]:
        with pytest.raises(ValueError, match=message):
            rp.refit(tosses, counts)


def test_with_priors_keeps_dims_and_order_and_changes_the_transform():
    model = rp.with_priors(rp.models.m5_8(), a=pm.LogNormal.dist(5, 0.001))
    assert [rv.name for rv in model.free_RVs] == ["a", "sigma"]
    assert model.rvs_to_values[model["a"]].name == "a_log__"
    assert rp.coef(rp.quap(model))[["a[female]", "a[male]"]].tolist() == pytest.approx(
        [np.exp(5)] * 2, abs=0.2
    )


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        ({"sigam": pm.Normal.dist()}, "nearest is 'sigma'"),
        ({"height": pm.Normal.dist()}, "no parameter 'height'"),
        ({"a": 3.0}, r"Normal\.dist"),
        ({"a": pm.Normal.dist([1, 2])}, r"shape \(2,\)"),
    ],
)
def test_a_wrong_prior_is_explained(priors, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rp.with_priors(m4_3(), **priors)


def test_calibrate_passes_a_right_model():
    result = rp.calibrate(m4_3(), n=300, random_seed=1)
    assert result.passed and len(result.ranks) + len(result.failures) == 300
    np.testing.assert_allclose(result.coverage, 0.89, atol=4 * np.sqrt(0.89 * 0.11 / 300))
    assert {"a", "b", "sigma"} <= {line.get_label() for line in result.plot().lines}


def test_calibrate_catches_a_simulator_that_disagrees():
    assert not rp.calibrate(known_spread(), simulator=known_spread(2.0), random_seed=1).passed
    with pm.Model() as slipped:
        pm.CustomDist(
            "y",
            pm.Normal("mu", 0, 2),
            logp=lambda y, mu: pm.logp(pm.Normal.dist(mu, 1), y),
            random=lambda mu, rng, size: rng.normal(mu + 0.5, 1, size),
            observed=Y,
        )
    assert "Not calibrated: 'mu'" in repr(rp.calibrate(slipped, random_seed=1))


def test_calibrate_counts_failures_and_takes_any_engine():
    # Three tosses are all alike half of the time, which puts the mode on a bound.
    result = rp.calibrate(globe(2, 1), random_seed=1)
    assert len(result.failures) == pytest.approx(100, abs=28) and not result.passed
    on_grid = functools.partial(rp.grid, values={"p": np.linspace(0, 1, 200)})
    assert rp.calibrate(globe(2, 1), on_grid, n=60, random_seed=1).passed


def test_check_measures_how_far_the_gaussian_is_off():
    assert rp.check(rp.quap(m4_3(), random_seed=1)).passed
    assert rp.check(rp.quap(known_spread(), random_seed=1)).passed
    assert "nuts" in rp.check(rp.quap(m4_1(adults().head(5)), random_seed=1)).verdict
    moves = rp.check(rp.quap(globe(24, 12), draws=40_000, random_seed=1)).moves.loc["p"]
    exact, sd = stats.beta(25, 13), np.sqrt(2 / 9 / 36)
    assert moves.tolist() == pytest.approx(
        [(exact.mean() - 2 / 3) / sd, exact.std() / sd], abs=0.02
    )


@pytest.mark.parametrize("dims", [None, "row"])
@pytest.mark.parametrize("folds", [None, np.arange(12) // 4])
def test_cross_validation_matches_the_closed_form(dims, folds):
    fold = np.arange(12) if folds is None else folds
    others = fold[:, None] != fold
    variance = 1 / (others.sum(axis=1) + 1 / 4)
    exact = stats.norm(variance * (others @ Y), np.sqrt(1 + variance)).logpdf(Y)
    found = rp.cross_validate(
        rp.quap(known_spread(dims=dims)), folds, pointwise=True, draws=40_000, random_seed=1
    )
    np.testing.assert_allclose(found["lppd"], exact, atol=0.02)


def test_cross_validation_agrees_with_psis_where_that_is_reliable():
    expected = entries("quap_ch06")["m6_8"]["psis"]["value"]
    assert rp.cross_validate(rp.quap(rp.models.m6_8()), random_seed=1)["CV"] == pytest.approx(
        expected, abs=1
    )


@pytest.mark.parametrize("chance", [0.012, 0.056, 0.13])
def test_the_calibration_plot_labels_each_tick_with_its_value(chance):
    gaps = pd.DataFrame({"a": [-chance, 0.0]}, [0.5, 1.0])
    ax = rank_gaps(gaps, chance, ax=Figure(figsize=(6, 4)).subplots())
    labels = [t.get_text().replace("\N{MINUS SIGN}", "-").rstrip("%") for t in ax.get_yticklabels()]
    np.testing.assert_allclose(np.array(labels, float), 100 * ax.get_yticks(), atol=1e-6)
