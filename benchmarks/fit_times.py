"""Starting up, and quap."""

import functools
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import nbformat
import pymc as pm
import r_side
from nbclient import NotebookClient
from timing import (
    Row,
    in_new_process,
    people,
    seconds,
    stopwatch,
    timed_in_new_process,
    wide_model,
    wide_table,
)

# isort: split
from exercise_models import MODELS
from reference_values import FOLDER, entries

import rethinking_pymc as rp
from rethinking_pymc.models import adults, m4_3

M4_3 = entries("exercises")["m4_3"]
BOOK = entries(*(path.stem for path in sorted(FOLDER.glob("quap_ch*.json"))))
SETS = {
    "the 16 fits of chapters 2 to 4": (entries("exercises"), MODELS),
    f"all {len(BOOK)} quap models of the book": (BOOK, {n: getattr(rp.models, n) for n in BOOK}),
}
PLAIN_FIT = (
    "point = pm.find_MAP(model=model, progressbar=False, return_inferencedata=False)\n"
    "pm.find_hessian(point, model=model, negate_output=False)"
)


def plain_fit(model: pm.Model) -> None:
    exec(PLAIN_FIT, {"pm": pm, "model": model})


def timed_in_notebook(setup: str, job: str) -> float:
    cells = [nbformat.v4.new_code_cell(code) for code in (setup, stopwatch(job))]
    done = NotebookClient(nbformat.v4.new_notebook(cells=cells)).execute()
    return float(done.cells[-1].outputs[-1].text.split()[-1])


def start(rscript: str | None) -> Iterator[Row]:
    r = r_side.run(
        rscript,
        f"report('load', loading); report('fit', working({r_side.arguments(M4_3, m4_3())}))",
    )
    plain = timed_in_new_process("", "import pymc")
    for what, job in [
        ("`import rethinking_pymc`", "import rethinking_pymc"),
        (
            "the import, with `quap` and the builders loaded",
            "from rethinking_pymc import quap, models",
        ),
    ]:
        yield Row(what, timed_in_new_process("", job), r.get("load"), plain)
    for word in "--help", "list":
        command = [sys.executable, "-m", "rethinking_pymc", word]
        run = functools.partial(subprocess.run, command, capture_output=True)
        yield Row(f"`rethinking-pymc {word}`", seconds(run))

    setup = "import pymc as pm; from rethinking_pymc import quap, models; model = models.m4_3()"
    jobs = "quap(model)", PLAIN_FIT
    with tempfile.TemporaryDirectory() as cache:
        for state in "cold", "warm":
            ours, theirs = (timed_in_new_process(setup, job, cache) for job in jobs)
            yield Row(f"first m4.3 fit in a process, {state} cache", ours, r.get("fit"), theirs)
    plain_fit(m4_3())  # fills the usual cache
    ours, theirs = (timed_in_notebook(setup, job) for job in jobs)
    yield Row("first m4.3 fit in a notebook, warm cache", ours, r.get("fit"), theirs)


def build_and_fit(what: str) -> None:
    """In a process of its own, which has fitted nothing yet: print the time for each step."""
    quap, builders, models = rp.quap, SETS[what][1].values(), []
    building = seconds(lambda: models.extend(build() for build in builders))
    print(building, seconds(lambda: [quap(model) for model in models]))


def model_sets(rscript: str | None) -> Iterator[Row]:
    for what, (described, builders) in SETS.items():
        calls = [f"working({r_side.arguments(described[n], b())})" for n, b in builders.items()]
        r = r_side.run(rscript, f"report('all', sum({', '.join(calls)}))").get("all")
        building, fitting = in_new_process(f"import fit_times; fit_times.build_and_fit({what!r})")
        yield Row(what, fitting, r)
        yield Row(
            "the same, with loading the tables and building the models", building + fitting, r
        )


def fits(rscript: str | None) -> Iterator[Row]:
    fit, rows = rp.quap(m4_3()), adults().sample(300, random_state=1)
    many, wide = people(100_000), wide_table(200)
    formulas = "alist(y ~ dnorm(mu, sigma), mu <- X %*% b, b ~ dnorm(0, 1), sigma ~ dexp(1))"
    r = r_side.run(
        rscript,
        f"""
        small <- {r_side.arguments(M4_3, m4_3(rows))}
        report('small', median(replicate(21, working(small))))
        report('large', working({r_side.arguments(M4_3, m4_3(many))}))
        wide <- list(formulas = {formulas}, data = {r_side.listed(wide)})
        wide$start <- list(b = rep(0, 199))
        limited <- function() {{ setTimeLimit(elapsed = 30, transient = TRUE); with_quap(wide) }}
        time <- seconds(function() try(limited(), silent = TRUE))
        setTimeLimit(); report('wide', time)
        """,
    )

    def plain(model: pm.Model) -> float:
        plain_fit(model)  # fills the cache
        return seconds(lambda: plain_fit(model))

    small = r.get("small"), plain(m4_3(rows))
    yield Row("build m4.3", seconds(lambda: m4_3(rows), 21))
    yield Row(
        "build and fit m4.3, later in a process", seconds(lambda: rp.quap(m4_3(rows)), 21), *small
    )
    yield Row("`refit` m4.3", seconds(lambda: rp.refit(fit, rows), 21), *small)
    ours = seconds(lambda: rp.quap(m4_3(many)), 3)
    yield Row("build and fit, 100,000 rows", ours, r.get("large"), plain(m4_3(many)))
    yield Row(
        "build and fit, 200 parameters (R is stopped at 30 s)",
        seconds(lambda: rp.quap(wide_model(wide)), 3),
        r.get("wide"),
        plain(wide_model(wide)),
    )
