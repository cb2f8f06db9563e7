"""Every kind of outcome through every helper, with PyMC's own results as the judge."""

import functools

import numpy as np
import pymc as pm
import pytensor
import pytest
from families import FAMILIES, ROWS, UNCOMPILED, X, assert_matches_pymc, regression

import rethinking_pymc as rp
from rethinking_pymc import graph
from rethinking_pymc.graph.tape import record

pytestmark = pytest.mark.filterwarnings("ignore::rethinking_pymc.errors.FitWarning")
each_family = pytest.mark.parametrize("family", FAMILIES)


@functools.cache
def fitted(family, dims=True):
    return rp.quap(regression(family, dims=dims), draws=1000, random_seed=1)


def one_draw(fit):
    return {name: values[0] for name, values in fit.draws(1).items()}


@each_family
def test_density_and_gradient_match_pymc(family):
    assert_matches_pymc(regression(family))


@each_family
def test_a_tape_is_right_wherever_it_is_made(family):
    density = graph.Density(graph.Snapshot(regression(family)))
    first, *others = density.scattered(4)
    tape = record(density, first)
    needs_special_functions = {"probit", "censored", "truncated_normal", "truncated", "hurdle"}
    assert tape is not None or family in needs_special_functions
    for point in others * (tape is not None):
        height, gradient = tape.function()(point)
        assert height == pytest.approx(density.sampling_density(point[None])[0], rel=1e-10)
        steps = 1e-6 * np.eye(point.size)
        change = density.sampling_density(point + steps) - density.sampling_density(point - steps)
        np.testing.assert_allclose(gradient, change / 2e-6, rtol=1e-5, atol=1e-5)


@each_family
def test_log_likelihood_matches_pymc(family):
    fit = fitted(family)
    model = regression(family)
    for rv in model.free_RVs:  # so that PyMC takes the draws on their own scale
        model.create_value_var(rv, transform=None, default_transform=None)
    theirs = pm.compile(
        model.value_vars,
        model.logp(model["y"], sum=False)[0],
        mode=UNCOMPILED,
        on_unused_input="ignore",
    )
    expected = [theirs(*draw) for draw in zip(*fit.draws(5).values(), strict=True)]
    np.testing.assert_allclose(rp.log_likelihood(fit, draws=5), expected, rtol=1e-6)


@each_family
@pytest.mark.parametrize("dims", [True, False])
def test_simulated_new_rows_match_pymc(family, dims):
    fit, x = fitted(family, dims), np.array([-1.0, 0.2, 2.0])
    point = one_draw(fit)
    ours = rp.sim(fit, {"x": x}, do=point, random_seed=1).to_numpy()
    model = regression(family, x=x, outcome=FAMILIES[family][0][:3])
    outcome = pytensor.graph.graph_replace(
        model["y"], {model[n]: pm.math.constant(v) for n, v in point.items()}, strict=False
    )
    theirs = pm.draw(outcome, 1000, random_seed=2, mode=UNCOMPILED)
    assert ours.shape == theirs.shape
    # The Kolmogorov distance of two samples of 1,000 passes 0.11 once in 100,000 tries.
    levels = np.quantile(theirs, np.linspace(0.05, 0.95, 19), axis=0)[:, None]
    assert np.abs((ours <= levels).mean(axis=1) - (theirs <= levels).mean(axis=1)).max() < 0.11


@each_family
@pytest.mark.parametrize("dims", [True, False])
def test_refit_equals_quap_on_fewer_rows(family, dims):
    rows = slice(3, ROWS - 4)
    x, y = X[rows], FAMILIES[family][0][rows]
    again = rp.refit(fitted(family, dims), {"x": x, "y": y})
    anew = rp.precis(rp.quap(regression(family, dims=dims, x=x, outcome=y)))
    np.testing.assert_allclose(rp.precis(again), anew, rtol=1e-3, atol=1e-5)
    np.testing.assert_allclose(rp.precis(rp.quap(again.model)), anew, rtol=1e-3, atol=1e-5)


@each_family
def test_prior_and_other_priors(family):
    model = rp.with_priors(regression(family), a=pm.Normal.dist(1, 0.1), b=pm.Uniform.dist(0, 0.2))
    fit = rp.prior(model, draws=400, random_seed=1)
    assert float(rp.link(fit, {"x": 1}, var="eta").mean()) == pytest.approx(1.1, abs=0.03)
    assert rp.sim(fit, draws=20).shape == (20, *FAMILIES[family][0].shape)


@pytest.mark.slow
@each_family
def test_the_two_samplers_agree(family):
    model = regression(family)
    ours = rp.precis(rp.metropolis(model, draws=2000, tune=500, random_seed=1))
    nuts = rp.precis(rp.nuts(model, random_seed=1))
    error = nuts["sd"] * np.sqrt(1 / ours["ess_bulk"] + 1 / nuts["ess_bulk"])
    assert ((ours["mean"] - nuts["mean"]).abs() < 4.5 * error).all()
