"""Models that the book does not have, in the forms that users write them."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt

from rethinking_pymc import graph

ROWS = 40
X = np.linspace(-1, 1, ROWS)
_rng = np.random.default_rng(3)
REAL = 0.5 * X + _rng.normal(size=ROWS)
POSITIVE = _rng.gamma(3, 0.5, ROWS)
SHARE = _rng.beta(3, 3, ROWS)
COUNT = _rng.negative_binomial(2, 0.4, ROWS) * (_rng.random(ROWS) < 0.7)
CATEGORY = _rng.integers(3, size=ROWS)
PAIR = np.column_stack([REAL, 0.5 * REAL + _rng.normal(size=ROWS)])

exp, invlogit = pm.math.exp, pm.math.invlogit


def scale(name="scale"):
    return pm.Gamma(name, 4, 3)


def weight():
    return pm.Beta("weight", 3, 3)


def cutpoints():
    return pm.Normal(
        "cuts", 0, 2, shape=2, transform=pm.distributions.transforms.ordered, initval=[-1, 1]
    )


def scores(eta):
    return pm.math.softmax(pt.stack([0 * eta, eta, pm.Normal("c") - eta], axis=-1), axis=-1)


def two_normals(eta, **observed):
    shares = pm.Dirichlet("shares", [5, 5])
    parts = [pm.Normal.dist(eta, 0.7), pm.Normal.dist(eta, 2)]
    return pm.Mixture("y", shares, parts, **observed)


def correlated(eta, **observed):
    chol, _, _ = pm.LKJCholeskyCov("chol", n=2, eta=2, sd_dist=pm.Gamma.dist(4, 3))
    return pm.MvNormal("y", pt.stack([eta, -eta], axis=1), chol=chol, **observed)


def correlation_only(eta, **observed):
    return pm.MvNormal(
        "y", pt.stack([eta, -eta], axis=1), chol=pm.LKJCorr("L", n=2, eta=2), **observed
    )


# By name: the outcome, and a function that declares it from a linear predictor.
FAMILIES = {
    "normal": (REAL, lambda eta, **k: pm.Normal("y", eta, scale(), **k)),
    "student": (
        REAL,
        lambda eta, **k: pm.StudentT("y", nu=1 + scale("nu"), mu=eta, sigma=scale(), **k),
    ),
    "bernoulli": (REAL > 0, lambda eta, **k: pm.Bernoulli("y", logit_p=eta, **k)),
    "probit": (REAL > 0, lambda eta, **k: pm.Bernoulli("y", pm.math.invprobit(eta), **k)),
    "binomial": (COUNT, lambda eta, **k: pm.Binomial("y", 30, invlogit(eta), **k)),
    "beta_binomial": (
        COUNT,
        lambda eta, **k: pm.BetaBinomial("y", n=30, alpha=exp(eta), beta=scale(), **k),
    ),
    "poisson": (COUNT, lambda eta, **k: pm.Poisson("y", exp(eta), **k)),
    "negative_binomial": (COUNT, lambda eta, **k: pm.NegativeBinomial("y", exp(eta), scale(), **k)),
    "gamma": (POSITIVE, lambda eta, **k: pm.Gamma("y", mu=exp(eta), sigma=scale(), **k)),
    "lognormal": (POSITIVE, lambda eta, **k: pm.LogNormal("y", eta, scale(), **k)),
    "weibull": (POSITIVE, lambda eta, **k: pm.Weibull("y", scale(), exp(eta), **k)),
    "beta": (SHARE, lambda eta, **k: pm.Beta("y", mu=invlogit(eta), nu=scale(), **k)),
    "zero_inflated": (COUNT, lambda eta, **k: pm.ZeroInflatedPoisson("y", weight(), exp(eta), **k)),
    "hurdle": (COUNT, lambda eta, **k: pm.HurdlePoisson("y", weight(), exp(eta), **k)),
    "ordered": (
        CATEGORY,
        lambda eta, **k: pm.OrderedLogistic("y", eta, cutpoints(), compute_p=False, **k),
    ),
    "categorical": (CATEGORY, lambda eta, **k: pm.Categorical("y", scores(eta), **k)),
    "censored": (
        REAL.clip(-1, 1),
        lambda eta, **k: pm.Censored("y", pm.Normal.dist(eta, scale()), -1, 1, **k),
    ),
    "truncated_normal": (
        POSITIVE,
        lambda eta, **k: pm.TruncatedNormal("y", eta, scale(), lower=0, **k),
    ),
    "truncated": (
        COUNT + 1,
        lambda eta, **k: pm.Truncated("y", pm.Poisson.dist(exp(eta)), lower=1, **k),
    ),
    "mixture": (REAL, two_normals),
    "correlated": (PAIR, correlated),
    "correlation_only": (PAIR, correlation_only),
}


def regression(family, *, dims=True, x=X, outcome=None):
    observed, declare = FAMILIES[family]
    observed = observed if outcome is None else outcome
    axes = ("row", "pair")[: observed.ndim] if dims else None
    with pm.Model(coords={"row": range(len(x)), "pair": ["u", "v"]} if dims else None) as model:
        column = pm.Data("x", x, dims="row" if dims else None)
        eta = pm.Deterministic(
            "eta", pm.Normal("a") + pm.Normal("b") * column, dims="row" if dims else None
        )
        declare(eta, observed=observed, dims=axes)
    return model


UNCOMPILED = pytensor.compile.Mode("py", "fast_compile")


def assert_matches_pymc(model):
    """The density, with and without the Jacobian, and its gradient, at three points."""
    density = graph.Density(graph.Snapshot(model))
    points = density.scattered(3, 0.5)
    ours = np.column_stack([density.sampling_density(points), *density.slope(points)])
    logp = model.logp(jacobian=False)
    gradient = pytensor.grad(logp, model.value_vars, disconnected_inputs="ignore")
    outputs = [model.logp(), logp, *gradient]
    theirs = pm.compile(model.value_vars, outputs, mode=UNCOMPILED, on_unused_input="ignore")
    for point, found in zip(points, ours, strict=True):
        parts = graph.unflatten(point[None], density.free_shapes)
        expected = np.hstack(theirs(*(part[0] for part in parts)))
        assert np.isfinite(expected).all()
        np.testing.assert_allclose(found[:2], expected[:2], rtol=1e-7)
        np.testing.assert_allclose(found[2:], expected[2:], rtol=1e-7, atol=1e-10)
