"""Each of PyMC's distributions of one number, with PyMC's own density and gradient as the judge."""

import numpy as np
import pymc as pm
import pytensor.scalar as ps
import pytensor.tensor as pt
import pytest
from families import assert_matches_pymc
from pymc.distributions import continuous, discrete
from pytensor.graph.op import Op
from pytensor.tensor.elemwise import Elemwise
from scipy.stats import skewnorm

import rethinking_pymc as rp
from rethinking_pymc import graph

SHARES, COUNTS = [0.3, 0.6, 0.7], [1, 0, 1]

# The arguments of each, from a positive vector `v` and a positive number `s`, and some outcomes.
CASES = {
    "AsymmetricLaplace": (lambda v, s: {"kappa": s, "mu": v, "b": 2}, SHARES),
    "Beta": (lambda v, s: {"alpha": v, "beta": s}, SHARES),
    "Cauchy": (lambda v, s: {"alpha": v, "beta": s}, SHARES),
    "ChiSquared": (lambda v, s: {"nu": v + s}, SHARES),
    "ExGaussian": (lambda v, s: {"mu": v, "sigma": s, "nu": 2}, SHARES),
    "Exponential": (lambda v, s: {"lam": v + s}, SHARES),
    "Gamma": (lambda v, s: {"mu": v, "sigma": s}, SHARES),
    "Gumbel": (lambda v, s: {"mu": v, "beta": s}, SHARES),
    "HalfCauchy": (lambda v, s: {"beta": v + s}, SHARES),
    "HalfNormal": (lambda v, s: {"tau": v + s}, SHARES),
    "HalfStudentT": (lambda v, s: {"nu": s, "sigma": v}, SHARES),
    "Interpolated": (
        lambda v, s: {"x_points": np.arange(3.0), "pdf_points": np.array([1.0, 3, 2])},
        SHARES,
    ),
    "InverseGamma": (lambda v, s: {"alpha": v, "beta": s}, SHARES),
    "Kumaraswamy": (lambda v, s: {"a": v, "b": s}, SHARES),
    "Laplace": (lambda v, s: {"mu": v, "b": s}, SHARES),
    "LogNormal": (lambda v, s: {"mu": v, "sigma": s}, SHARES),
    "Logistic": (lambda v, s: {"mu": v, "s": s}, SHARES),
    "LogitNormal": (lambda v, s: {"mu": v, "sigma": s}, SHARES),
    "Moyal": (lambda v, s: {"mu": v, "sigma": s}, SHARES),
    "Normal": (lambda v, s: {"mu": v, "sigma": pt.exp(s)}, SHARES),
    "Pareto": (lambda v, s: {"alpha": v + s, "m": 0.1}, SHARES),
    "Rice": (lambda v, s: {"nu": v, "sigma": s}, SHARES),
    "SkewNormal": (lambda v, s: {"alpha": s, "mu": v, "sigma": 2}, SHARES),
    "SkewStudentT": (lambda v, s: {"a": s, "b": 3, "mu": v, "sigma": 2}, SHARES),
    "StudentT": (lambda v, s: {"nu": s, "mu": v, "sigma": 2}, SHARES),
    "Triangular": (lambda v, s: {"lower": -v, "upper": 1 + s, "c": 0.5}, SHARES),
    "TruncatedNormal": (lambda v, s: {"mu": v, "sigma": s, "lower": 0, "upper": 1}, SHARES),
    "TruncatedNormal below": (lambda v, s: {"mu": v, "sigma": s, "lower": 0}, SHARES),
    "TruncatedNormal above": (lambda v, s: {"mu": v, "sigma": s, "upper": 1}, SHARES),
    "Uniform": (lambda v, s: {"lower": -v, "upper": 1 + s}, SHARES),
    "VonMises": (lambda v, s: {"mu": v, "kappa": s}, SHARES),
    "Wald": (lambda v, s: {"mu": v, "lam": s}, SHARES),
    "Weibull": (lambda v, s: {"alpha": v, "beta": s}, SHARES),
    "Bernoulli": (lambda v, s: {"p": v / (v + s)}, COUNTS),
    "BetaBinomial": (lambda v, s: {"alpha": v, "beta": s, "n": 4}, COUNTS),
    "Binomial": (lambda v, s: {"n": [1, 2, 3], "logit_p": v - s}, COUNTS),
    "Categorical": (lambda v, s: {"p": (v + s) / (v + s).sum()}, COUNTS),
    "DiscreteUniform": (lambda v, s: {"lower": 0, "upper": 3}, COUNTS),
    "DiscreteWeibull": (lambda v, s: {"q": v / (1 + v), "beta": s}, [1, 2, 1]),
    "Geometric": (lambda v, s: {"p": v / (v + s)}, [1, 2, 1]),
    "HyperGeometric": (lambda v, s: {"N": 9, "k": 4, "n": 3}, COUNTS),
    "NegativeBinomial": (lambda v, s: {"mu": v, "alpha": s}, COUNTS),
    "OrderedLogistic": (lambda v, s: {"eta": v, "cutpoints": pt.stack([-s, s])}, COUNTS),
    "OrderedProbit": (lambda v, s: {"eta": v, "cutpoints": pt.stack([-s, s])}, COUNTS),
    "Poisson": (lambda v, s: {"mu": v * s}, COUNTS),
}


def test_no_distribution_is_left_out():
    # The first two have no outcomes, and the third needs a package of its own.
    others = {"Flat", "HalfFlat", "PolyaGamma"}
    assert {*continuous.__all__, *discrete.__all__} - others <= set(CASES)


@pytest.mark.parametrize("name", CASES)
def test_density_and_gradient_match_pymc(name):
    arguments, outcomes = CASES[name]
    with pm.Model() as model:
        given = arguments(pm.LogNormal("v", shape=3), pm.LogNormal("s"))
        getattr(pm, name.split()[0])("y", **given, observed=outcomes)
    assert_matches_pymc(model)


def test_bounds_that_are_parameters_and_a_parameter_that_nothing_reads():
    with pm.Model() as model:
        top = pm.Uniform("top", 1, pm.Pareto("ceiling", 2, 3))
        inside = pm.Uniform("inside", -top, top, shape=2)
        pm.Flat("idle", shape=2)
        pm.Normal("y", inside + inside * inside, top, observed=[0.2, 0.4])
    assert_matches_pymc(model)


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [
        (lambda a: pm.Bernoulli("y", logit_p=a + 100, observed=[0]), -100),
        (lambda a: pm.Bernoulli("y", 1 / (1 + pt.exp(a - 100)), observed=[0]), -100),
        (lambda a: pm.Poisson("y", pt.exp(a - [800.0]), observed=[1]), -800),
        (lambda a: pm.Poisson("y", pt.exp(a - 800), observed=[1]), -800),
        (lambda a: pm.SkewNormal("y", mu=a, alpha=4, observed=[-5.0]), skewnorm.logpdf(-5, 4)),
    ],
)
def test_a_probability_that_rounds_to_zero_keeps_its_logarithm(outcome, expected):
    with pm.Model() as model:
        outcome(pm.Flat("a"))
    height, gradient = graph.Density(graph.Snapshot(model)).slope(np.zeros((1, 1)))
    assert height[0] == pytest.approx(expected)
    assert np.isfinite(gradient).all()


def test_the_root_of_a_square_has_a_slope_at_zero():
    with pm.Model() as model:
        distance = pt.sqrt(pt.sqr(pm.LogNormal("a") * np.array([0.0, 1, -2])))
        pm.Normal("y", distance, 1, observed=[0, 1, 2])
    density = graph.Density(graph.Snapshot(model))
    assert density.slope(np.zeros((1, 1)))[1] == pytest.approx(-1)  # the prior's alone


def test_a_users_density_may_read_a_variable_that_is_not_its_argument():
    with pm.Model() as model:
        a = pm.Normal("a", 0, 1)
        pm.CustomDist("y", logp=lambda y: -((y - a) ** 2) / 2, observed=[3.0])
    assert rp.coef(rp.quap(model))["a"] == pytest.approx(1.5)


def test_a_term_in_single_precision_can_be_compiled_for_nuts(monkeypatch):
    monkeypatch.setattr("rethinking_pymc.graph.tape.record", lambda *_: None)
    with pm.Model() as model:
        pm.Normal("y", pm.Normal("a", 0, 1), 1, observed=3.0)
        pm.Categorical("z", np.float32([0.25, 0.25, 0.5]), observed=[0, 1, 2])
    assert rp.coef(rp.nuts(model, random_seed=1))["a"] == pytest.approx(1.5, abs=0.1)


class Scaled(Op):
    """PyTensor takes any two of these for equal, whatever their factors."""

    __props__ = ()
    itypes = otypes = (pt.dscalar,)

    def __init__(self, factor):
        self.factor = factor

    def perform(self, node, inputs, outputs):
        outputs[0][0] = np.asarray(self.factor * inputs[0])

    def pullback(self, inputs, outputs, pulls):
        return [self.factor * pulls[0]]


class ScaledNumber(ps.UnaryScalarOp):
    output_types_preference = staticmethod(ps.upgrade_to_float)

    def __init__(self, factor):
        self.name, self.factor = "scaled", factor

    def impl(self, value):
        return self.factor * value

    def pullback(self, inputs, outputs, pulls):
        return [self.factor * pulls[0]]


@pytest.mark.parametrize("scaled", [Scaled, lambda factor: Elemwise(ScaledNumber(factor))])
def test_a_users_operation_takes_nothing_from_an_earlier_model(scaled):
    for factor in 2.0, -5.0:
        with pm.Model() as model:
            pm.Normal("y", scaled(factor)(pm.Normal("a", 0, 1)), 1, observed=3.0)
        assert rp.coef(rp.quap(model))["a"] == pytest.approx(3 * factor / (1 + factor**2))


def test_a_users_density_takes_nothing_from_an_earlier_model():
    for sd in 1.0, 3.0:
        with pm.Model() as model:
            pm.CustomDist(
                "y",
                pm.Normal("a", 0, 1),
                logp=lambda y, a, sd=sd: pm.logp(pm.Normal.dist(a, sd), y),
                observed=[3.0],
            )
        assert rp.coef(rp.quap(model))["a"] == pytest.approx(3 / (1 + sd**2))
