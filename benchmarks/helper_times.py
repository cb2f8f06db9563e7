"""The helpers, the other engines and the workflow."""

import functools
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pymc as pm
import r_side
from fit_times import BOOK, M4_3
from sampler_times import per_thousand
from timing import Row, people, seconds

import rethinking_pymc as rp
from rethinking_pymc.models import adults, m4_1, m4_3


def helpers(rscript: str | None) -> Iterator[Row]:
    for rows, times in [(adults(), 7), (people(5000), 2)]:
        yield from _helpers_on(
            rscript, rp.quap(m4_3(rows), draws=1000), rp.quap(m4_1(rows), draws=1000), times
        )


def _helpers_on(rscript: str | None, fit: rp.Fit, other: rp.Fit, times: int) -> Iterator[Row]:
    means, quiet = rp.link(fit), {"model": fit.model, "progressbar": False}

    def loo() -> object:
        return az.loo(pm.compute_log_likelihood(fit.idata.copy(), **quiet))

    jobs = {
        "link": (
            lambda: rp.link(fit),
            "link(fit)",
            lambda: pm.compute_deterministics(fit.idata["posterior"].dataset, **quiet),
        ),
        "sim": (
            lambda: rp.sim(fit),
            "sim(fit)",
            lambda: pm.sample_posterior_predictive(fit.idata, **quiet),
        ),
        "hpdi": (
            lambda: rp.hpdi(means),
            "apply(means, 2, HPDI)",
            lambda: az.hdi(means, 0.89, "sample"),
        ),
        "precis": (
            lambda: rp.precis(fit),
            "precis(fit)",
            lambda: az.summary(fit.idata, kind="stats"),
        ),
        "waic": (lambda: rp.waic(fit), "WAIC(fit)", None),
        "psis": (lambda: rp.psis(fit), "PSIS(fit)", loo),
        "compare": (lambda: rp.compare({"line": fit, "mean": other}), "compare(fit, other)", None),
    }
    code = f"""
    working({r_side.arguments(BOOK["m4_1"], other.model)}); other <- fit
    working({r_side.arguments(M4_3, fit.model)}); means <- link(fit)
    """
    r = r_side.run(
        rscript,
        code
        + "".join(
            f"report('{n}', seconds(function() {job[1]}, {times}))\n" for n, job in jobs.items()
        ),
    )
    for name, (ours, _, theirs) in jobs.items():
        ours(), theirs and theirs()  # imports and compiling are not the job
        what = f"`{name}`, 1,000 draws of {means.shape[1]:,} rows"
        yield Row(
            what, seconds(ours, times), r.get(name), theirs and seconds(theirs, min(times, 3))
        )


def others(rscript: str | None) -> Iterator[Row]:
    fit = rp.quap(m4_3(), draws=1000)
    axes = {"mu": np.linspace(150, 160, 100), "sigma": np.linspace(6, 10, 100)}
    arrows = np.argwhere(np.triu(np.random.default_rng(1).random((30, 30)) < 0.2, 1))
    edges = "; ".join(f"N{i} -> N{j}" for i, j in arrows)
    r = r_side.run(
        rscript,
        f"""
        working({r_side.arguments(M4_3, m4_3())})
        report('prior', seconds(function() extract.prior(fit, 4000), 3))
        points <- expand.grid({r_side.listed(axes)})
        height <- fit@data$height
        at <- function(mu, sigma) sum(dnorm(height, mu, sigma, log = TRUE))
        report('grid', seconds(function() mapply(at, points$mu, points$sigma), 3))
        figure <- function() {{
            weight <- seq(31, 63, length.out = 100)
            new <- list(weight = weight)
            png(tempfile(), 540, 324); plot(fit@data$weight, height)
            mu <- link(fit, new); lines(weight, colMeans(mu)); shade(apply(mu, 2, PI), weight)
            shade(apply(sim(fit, new), 2, PI), weight); dev.off()
        }}
        report('plot', seconds(figure, 3))
        library(dagitty); dag <- dagitty('dag {{ {edges} }}')
        ask <- function() {{
            adjustmentSets(dag, 'N15', 'N29'); impliedConditionalIndependencies(dag)
        }}
        report('dag', seconds(ask))
        """,
    )
    yield Row(
        "`prior`, 4,000 draws",
        seconds(lambda: rp.prior(fit.model), 3),
        r.get("prior"),
        seconds(lambda: pm.sample_prior_predictive(4000, fit.model, ["a", "b", "sigma"]), 3),
    )
    model = m4_1()
    yield Row("`grid`, 100 by 100", seconds(lambda: rp.grid(model, axes), 3), r.get("grid"))

    def plain_metropolis() -> object:
        with fit.model:
            return pm.sample(step=pm.Metropolis(), cores=1, chains=4, progressbar=False)

    plain_metropolis()
    walks = [lambda: rp.metropolis(fit.model).idata, plain_metropolis]
    ours, theirs = map(per_thousand, walks)
    yield Row("`metropolis` on m4.3, for 1,000 effective samples", ours, None, theirs)
    plt.switch_backend("agg")
    yield Row(
        "`plots.regression`, drawn",
        seconds(lambda: rp.plots.regression(fit, "weight").figure.canvas.draw(), 3),
        r.get("plot"),
    )
    dag = rp.DAG(edges)
    yield Row(
        "adjustment sets and independencies, 30 nodes",
        seconds(lambda: (dag.adjustment_sets("N15", "N29"), dag.independencies()), 3),
        r.get("dag"),
    )


def workflow(rscript: str | None) -> Iterator[Row]:
    fit = rp.quap(m4_3())
    r = r_side.run(
        rscript,
        f"""
        given <- {r_side.arguments(M4_3, m4_3())}; working(given)
        calibrate <- function() {{
            truth <- extract.prior(fit, 1000); heights <- sim(fit, post = truth)
            for (i in 1:1000) {{
                given$data$height <- heights[i, ]
                try(extract.samples(with_quap(given), 199), silent = TRUE)
            }}
        }}
        report('calibrate', seconds(calibrate))
        report('folds', seconds(function() cv_quap(fit, start = as.list(coef(fit)))))
        """,
    )
    yield Row(
        "`calibrate` m4.3, 1,000 rounds",
        seconds(lambda: rp.calibrate(m4_3(), n=1000, random_seed=1)),
        r.get("calibrate"),
    )
    yield Row(
        "`cross_validate` m4.3, 352 folds", seconds(lambda: rp.cross_validate(fit)), r.get("folds")
    )
    yield Row("`check` m4.3", seconds(lambda: rp.check(fit), 3))
    with tempfile.TemporaryDirectory() as out:
        for chapter in "3", "5":
            command = [sys.executable, "-m", "rethinking_pymc", "run", chapter, "--out", out]
            run = functools.partial(subprocess.run, command, capture_output=True, check=True)
            yield Row(f"`rethinking-pymc run {chapter}`", seconds(run))
