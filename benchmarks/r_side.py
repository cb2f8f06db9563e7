"""Write the same jobs for R's rethinking, from the models' definitions, and time them there."""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pymc as pm

import rethinking_pymc as rp
from rethinking_pymc import graph

PREAMBLE = """
loading <- system.time(suppressMessages(library(rethinking)))[['elapsed']]
set.seed(1)
seconds <- function(job, times = 1) median(sapply(seq_len(times), function(i) {
    start <- Sys.time()
    suppressMessages(suppressWarnings(job()))
    as.numeric(Sys.time() - start, "secs")
}))
# quap starts from a draw of the priors and sometimes fails. Only the try that works is counted.
working <- function(given) {
    force(given)
    for (attempt in 1:30) {
        time <- try(seconds(function() fit <<- with_quap(given)), silent = TRUE)
        if (is.numeric(time)) return(time)
    }
    stop(time)
}
with_quap <- function(given) {
    if (is.null(given$start)) quap(given$formulas, data = given$data)
    else quap(given$formulas, data = given$data, start = given$start)
}
report <- function(name, value) cat("\\nRESULT", name, value, "\\n", sep = "|")
"""

_WORDS = {
    r" for [jk] = .*|, for k = .*": "",
    r"Exponential\(rate ": "dexp(",
    r"LogNormal\(": "dlnorm(",
    r"Normal\(": "dnorm(",
    r"Uniform\(": "dunif(",
    r"Binomial\(": "dbinom(",
    r"Bernoulli\(": "dbinom(1, ",
    r"Poisson\(": "dpois(",
    r"StudentT\(nu ": "dstudent(",
    r"OrderedLogit\(0, \[(.*)\]": r"dordlogit(0, c(\1)",
    r"OrderedLogistic(\(.*?\)).*": r"dordlogit\1",
    r"sum over k of B\[k\] \* w\[k\]": "B %*% w",
    r"^(w|cutpoints)\[k\]": r"\1",
    r" = ": " <- ",
}


def literal(values: Any) -> str:
    array = np.asarray(values)
    suffix = "L" if array.dtype.kind == "i" else ""
    numbers = f"c({','.join(f'{x!r}{suffix}' for x in array.ravel(order='F').tolist())})"
    return f"matrix({numbers}, {len(array)})" if array.ndim == 2 else numbers


def listed(columns: dict[str, Any]) -> str:
    return f"list({', '.join(f'{name} = {literal(x)}' for name, x in columns.items())})"


def arguments(entry: dict[str, Any], model: pm.Model) -> str:
    """The formulas, data and any starting values of a reference entry, as an R list."""
    text = " ".join(entry["definition"])
    snapshot = graph.Snapshot(model)
    columns = {rv.name: values for rv, values in snapshot.observed.items()}
    for name, variable in snapshot.inputs.items():
        values = snapshot.data[variable]
        columns[name] = values.astype(int) + 1 if graph.group_axis(snapshot, variable) else values
    columns |= _prepared(columns, snapshot.shapes)

    lines = []
    for line in entry["definition"]:
        if vector := re.match(r"(\w+)\[j\]", line):
            index = re.search(rf"\b{vector[1]}\[([a-z_]{{2,}})\]", text)
            line = line.replace("[j]", f"[{index[1]}]" if index else "", 1)
        for pattern, word in _WORDS.items():
            line = re.sub(pattern, word, line)
        lines.append(line)
    used = {name: x for name, x in columns.items() if re.search(rf"\b{name}\b", text)}
    starts = {
        n: np.zeros(s) for n, s in snapshot.shapes.items() if s and f"{n} ~" in " ".join(lines)
    }
    if "a6" in snapshot.shapes:
        starts = {f"a{k}": k - 3.0 for k in range(1, 7)}
    given = f", start = {listed(starts)}" if starts else ""
    return f"list(formulas = alist({', '.join(lines)}), data = {listed(used)}{given})"


def _prepared(columns: dict[str, Any], shapes: dict[str, tuple[int, ...]]) -> dict[str, Any]:
    """The columns that R's user prepares by hand, where our builders do it in the model."""
    extra = {"D": columns["doy"]} if "doy" in columns else {}
    if "W" in columns and "N" in columns:
        extra["L"] = columns["N"] - columns["W"]
    for name in {"weight", "temp", "year"} & set(columns):
        z = rp.standardize(columns[name])
        extra |= {f"{name}_s": z, f"{name}_s2": z**2, f"{name}_s3": z**3}
        if "w" in shapes:
            extra["B"] = rp.spline_basis(columns[name], shapes["w"][0] - 2)
    return extra


def run(rscript: str | None, code: str) -> dict[str, float]:
    """What the code passes to `report`; nothing if there is no R."""
    if rscript is None:
        return {}
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder) / "job.R").write_text(PREAMBLE + code)
        done = subprocess.run([rscript, script], capture_output=True, text=True, cwd=folder)
    if done.returncode:
        raise RuntimeError(f"R failed:\n{done.stderr[-2000:]}")
    return {
        name: float(value) for name, value in re.findall(r"RESULT\|(.*?)\|(.*?)\|", done.stdout)
    }
