"""Clocks, fresh processes and made-up tables for the benchmarks."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pymc as pm

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "tests"))  # for the reference entries


class Row(NamedTuple):
    what: str
    ours: float
    r: float | None = None
    pymc: float | None = None

    def __str__(self) -> str:
        def time(value: float) -> str:
            return f"{float(f'{value:.3g}'):g} s" if value >= 1 else f"{1000 * value:.3g} ms"

        def ratio(value: float) -> str:
            return f"{float(f'{value:.2g}'):g}"

        others = [
            f"{time(x)} | {ratio(x / self.ours)}x" if x else " | " for x in (self.r, self.pymc)
        ]
        return f"| {self.what} | {time(self.ours)} | {' | '.join(others)} |"


def seconds(job: Callable[[], object], times: int = 1) -> float:
    """The median wall time of some runs."""
    found = []
    for _ in range(times):
        start = time.perf_counter()
        job()
        found.append(time.perf_counter() - start)
    return statistics.median(found)


def in_new_process(code: str, cache: str | None = None) -> list[float]:
    """The numbers on the last line that the code prints. `cache` is where compiled code goes."""
    caches = {"PYTENSOR_FLAGS": f"base_compiledir={cache}", "NUMBA_CACHE_DIR": cache}
    environment = os.environ | (caches if cache else {})
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, cwd=HERE, env=environment
    )
    if done.returncode:
        raise RuntimeError(done.stderr[-2000:])
    return [float(word) for word in done.stdout.splitlines()[-1].split()]


def stopwatch(job: str) -> str:
    """Code that does the job and prints its time."""
    return f"import time; start = time.perf_counter()\n{job}\nprint(time.perf_counter() - start)"


def timed_in_new_process(setup: str, job: str, cache: str | None = None) -> float:
    return in_new_process(f"{setup}\n{stopwatch(job)}", cache)[0]


def people(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(rows)
    weight = rng.normal(45, 6, rows)
    return pd.DataFrame({"weight": weight, "height": rng.normal(114 + 0.9 * weight, 5)})


def wide_table(parameters: int, rows: int = 1000) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(parameters)
    x = rng.normal(size=(rows, parameters - 1))
    return {"X": x, "y": rng.normal(x @ rng.normal(0, 0.3, parameters - 1))}


def wide_model(table: dict[str, np.ndarray]) -> pm.Model:
    with pm.Model() as model:
        b = pm.Normal("b", 0, 1, shape=table["X"].shape[1])
        pm.Normal(
            "y", pm.Data("X", table["X"]) @ b, pm.Exponential("sigma", 1), observed=table["y"]
        )
    return model
