"""NUTS, by the time that it takes to give effective samples."""

import os
import statistics
import tempfile
from collections.abc import Callable, Iterator

import arviz as az
import pymc as pm
import r_side
from timing import Row, in_new_process, seconds

# isort: split
from reference_values import FOLDER, entries

import rethinking_pymc as rp

SAMPLED = ["m9_1", "m11_4", "m11_7", "m11_8", "m11_10", "m12_5", "m13_2", "m13_5", "m14_4", "m15_3"]


def per_thousand(sample: Callable[[], object], names: list[str] | None = None) -> float:
    """Seconds for 1,000 effective samples of the worst parameter."""
    results = []
    time = seconds(lambda: results.append(sample()))
    ess = az.ess(results[0], var_names=names)
    return 1000 * time / min(float(values.min()) for values in ess.data_vars.values())


def sampled(how: str) -> None:
    """In a process of its own: print the time for each model, from its definition."""
    engine = {
        "ours": lambda m: rp.nuts(m, random_seed=1).idata,
        "pymc": lambda m: pm.sample(model=m, chains=4, progressbar=False, random_seed=1),
    }[how]
    builders = [getattr(rp.models, name) for name in SAMPLED]
    print(
        *(per_thousand(lambda b=b: engine(b()), [rv.name for rv in b().free_RVs]) for b in builders)
    )


def nuts(rscript: str | None) -> Iterator[Row]:
    described, code = entries(*(path.stem for path in FOLDER.glob("mcmc_ch*.json"))), ""
    options = f"cores = {os.cpu_count()}, refresh = 0, cmdstan = TRUE"
    for name in SAMPLED:
        code += f"given <- {r_side.arguments(described[name], getattr(rp.models, name)())}\n"
        # Trolley's rows take Stan minutes, so it gets fewer draws. Compiling is a small part there.
        size = "chains = 2, iter = 400" if name == "m12_5" else "chains = 4, iter = 2000"
        call = f"ulam(given$formulas, given$data, {size}, {options})"
        code += f"time <- seconds(function() fit <<- {call})\n"
        code += f"report('{name}', 1000 * time / min(precis(fit, 3)$ess_bulk))\n"
    r = r_side.run(rscript, code)
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
        for state in "cold", "warm":
            a, b = (
                in_new_process(f"import sampler_times; sampler_times.sampled({how!r})", cache)
                for how, cache in [("ours", ours), ("pymc", theirs)]
            )
            rows = [
                Row(f"`nuts` {n}, {state} cache", x, r.get(n), y)
                for n, x, y in zip(SAMPLED, a, b, strict=True)
            ]
            yield from rows if state == "cold" else []
            means = [
                statistics.geometric_mean(times) if times else None
                for times in (a, list(r.values()), b)
            ]
            yield Row(f"`nuts`, geometric mean of the ten, {state} cache", *means)
