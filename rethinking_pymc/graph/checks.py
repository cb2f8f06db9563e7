"""Find what is wrong with the data in a model, before any engine runs."""

from typing import Any

import numpy as np
from pymc.data import MinibatchOp
from pymc.distributions.custom import CustomDistRV
from pymc.logprob.utils import CheckParameterValue
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.traversal import ancestors, walk
from pytensor.raise_op import CheckAndRaise
from pytensor.scalar import Neg, Sub
from pytensor.tensor.elemwise import Elemwise
from pytensor.tensor.random.op import RandomVariable

from rethinking_pymc.errors import listing
from rethinking_pymc.graph.formula import spelled_out
from rethinking_pymc.graph.kernels import passes_through
from rethinking_pymc.graph.program import evaluate
from rethinking_pymc.graph.snapshot import Draws, Snapshot
from rethinking_pymc.graph.walk import is_random, operation, parents, sources, unwrapped

_DROP = "No row is dropped for you: drop or fill them before building the model."
_WHOLE = "A count or code is a whole number: correct it, or use a continuous distribution."
_CODES = "Make them with group_codes."
_SUPPORTS = {
    "bernoulli": "Outcomes are 0 or 1",
    "binomial": "Counts run from 0 to the number of trials",
    "categorical": "Categories count from 0, so subtract 1 from codes that start at 1",
    "gamma": "Values must be above 0",
    "lognormal": "Values must be above 0",
    "multinomial": "Each row of counts sums to its number of trials",
    "negative_binomial": "Counts cannot be negative",
    "poisson": "Counts cannot be negative",
}


def check_data(snapshot: Snapshot) -> None:
    """Refuse data that NumPy or PyMC would accept, and turn into a wrong answer."""
    equations = snapshot.equations
    arrays = _arrays(snapshot, equations.graph)
    for variable, values in arrays.items():
        if values.size == 0 and variable in snapshot.observed and len(snapshot.observed) == 1:
            raise ValueError(f"{variable.name!r} has no rows. Check the filter that made it.")
        _refuse(snapshot, variable, values, np.isnan(values), "missing", _DROP)

    for rv in snapshot.outcomes:
        if "int" in rv.dtype and (held := snapshot.container(rv)) is not None:
            values = snapshot.data[held]
            _refuse(snapshot, rv, values, values % 1 != 0, "fractional", _WHOLE)
    for variable in equations.whole_numbers:
        if variable in arrays:
            values = arrays[variable]
            _refuse(snapshot, variable, values, values % 1 != 0, "fractional", _WHOLE)
    for codes, table, axis in equations.lookups:
        if (
            codes.owner is not None
            or codes in snapshot.data
            or np.size(arrays.get(codes, ())) == snapshot.rows
        ):
            values, groups = evaluate([codes, table.shape[axis]], snapshot.at(snapshot.centre))
            check_codes(snapshot, codes, values, groups)


def check_codes(snapshot: Snapshot, codes: Variable, values: np.ndarray, groups: Any) -> None:
    """NumPy would take a code of -1 for the last group."""
    inputs = [source for source in sources([codes]) if source in snapshot.data]
    if codes.owner is None or inputs:
        advice = f"It indexes {groups} groups, so codes run from 0 to {groups - 1}. {_CODES}"
        _refuse(
            snapshot,
            (inputs or [codes])[0],
            values,
            (values < 0) | (values >= groups),
            "impossible",
            advice,
        )


def check_graph(snapshot: Snapshot) -> None:
    """Refuse shapes and dtypes that would be combined in a way that nobody means."""
    for variable in snapshot.equations.graph:
        if isinstance(operation(variable), Sub | Neg) and variable.dtype.startswith("uint"):
            names = listing(source.name for source in sources([variable]) if source.name)
            raise ValueError(
                f"the model subtracts with unsigned integers (from {names}), which wrap round "
                "below 0. Convert the column with .astype(float)."
            )
    for rv in snapshot.outcomes:
        if rv.ndim and not getattr(rv.owner.op, "ndim_supp", True):
            _check_shapes(snapshot, rv)
    _check_squares(snapshot)
    observations = [snapshot.model.rvs_to_values[rv] for rv in snapshot.outcomes]
    for variable in ancestors(observations):
        if variable.owner is not None and isinstance(variable.owner.op, MinibatchOp):
            raise ValueError("a pm.Minibatch would be fitted as one batch. Observe all the rows.")
    for rv in snapshot.parameters:
        elements = snapshot.element_names(rv, snapshot.shapes[rv.name])
        if len(set(elements)) < len(elements) and not snapshot.is_per_row(
            rv, snapshot.shapes[rv.name]
        ):
            raise ValueError(
                f"{rv.name!r} has the same label twice. List each group once in coords."
            )


def _check_squares(snapshot: Snapshot) -> None:
    """Where a column of shape (n, 1) is about, see on some rows if any term comes out square."""
    equations, rows = snapshot.equations, snapshot.rows
    few = rows if rows <= 2000 else 7
    if rows < 2 or all(x.shape != (rows, 1) for x in _arrays(snapshot, equations.graph).values()):
        return
    for variable, term in equations.terms.items():
        values = {v: v.data for v in ancestors([term]) if isinstance(v, Constant)} | snapshot.data
        values |= {equations.values[rv]: snapshot.centre[rv.name] for rv in snapshot.parameters}
        cut = {v: x[np.arange(few) % rows] for v, x in values.items() if np.shape(x)[:1] == (rows,)}
        try:
            square = term.ndim == 2 and evaluate([term], values | cut)[0].shape == (few, few)
        except (ValueError, IndexError):  # it has other parts that hold all rows
            continue
        if square:
            raise ValueError(
                f"{variable.name!r} joins shape {(rows, 1)} with shape {(rows,)}, which pairs "
                "every row with every other. Make each column flat: data['x'], not data[['x']]."
            )


def _arrays(snapshot: Snapshot, graph: list[Variable]) -> dict[Variable, np.ndarray]:
    arrays = {v: snapshot.data[v] for v in graph if v in snapshot.data}
    arrays |= {v: v.data for v in graph if isinstance(v, Constant) and np.size(v.data) > 1}
    return arrays | snapshot.observed


def _refuse(
    snapshot: Snapshot,
    variable: Variable,
    values: np.ndarray,
    bad: np.ndarray,
    what: str,
    advice: str,
) -> None:
    if bad.any():
        name = repr(variable.name) if variable.name else "an array in the model"
        where = snapshot.describe_row(variable, values, bad)
        raise ValueError(f"{name} has {bad.sum()} {what} value(s): {where}. {advice}")


def _check_shapes(snapshot: Snapshot, outcome: Variable) -> None:
    """Tell from its operands, without building it, whether a likelihood would be n by n."""

    def operands(variable: Variable) -> list[Variable]:
        node = variable.owner
        if variable is outcome or (is_random(variable) and not variable.name):
            # A mixture's weights, or whatever a CustomDist takes, need not follow the rows.
            plain = isinstance(node.op, RandomVariable) and not isinstance(node.op, CustomDistRV)
            return [
                p
                for p in parents(variable)
                if p.ndim == outcome.ndim and (plain or (is_random(p) and not p.name))
            ]
        if node is not None and (isinstance(node.op, CheckAndRaise) or passes_through(node)):
            return node.inputs[:1]
        return node.inputs if node is not None and isinstance(node.op, Elemwise) else []

    leaves = [variable for variable in walk([outcome], operands) if not operands(variable)]
    leaves = [variable for variable in leaves if variable.name or not is_random(variable)]
    shapes = [value.shape for value in evaluate(leaves, snapshot.at(snapshot.centre))]
    observed = snapshot.observed[outcome].shape
    odd = {
        shape[1:] if shape[0] == 1 and len(shape) > 1 else shape
        for shape in shapes
        if any(length not in (1, needed) for length, needed in zip(shape, observed, strict=True))
    }
    if odd:
        raise ValueError(
            f"{outcome.name!r} has shape {observed}, but its distribution is built from shape "
            f"{' and '.join(map(str, sorted(odd)))}, so their rows do not pair up. Take all "
            "columns from the same rows, and flat: data['x'], not data[['x']]."
        )


def impossible_data(snapshot: Snapshot, start: Draws) -> ValueError:
    """The error for a model whose density is zero wherever the search tried to start."""
    equations = snapshot.equations
    for variable, values in _arrays(snapshot, sources(snapshot.outcomes)).items():
        if variable.name:
            _refuse(snapshot, variable, values, np.isinf(values), "infinite", _DROP)

    point = {equations.values[rv]: start[rv.name][0] for rv in snapshot.parameters}
    terms = evaluate(list(equations.terms.values()), snapshot.data | point)
    variable, term = next(
        pair for pair in zip(equations.terms, terms, strict=True) if not np.isfinite(pair[1]).all()
    )
    broken = _broken_rule(spelled_out(equations.terms[variable]), snapshot.data | point)
    if variable not in snapshot.observed:
        return ValueError(
            f"{variable.name!r} has no finite density at the starting values{broken}. Check its "
            "definition, or pass start= with possible values."
        )
    bad = ~np.isfinite(term)
    where = snapshot.describe_row(variable, snapshot.observed[variable], bad)
    op = unwrapped(variable).owner.op
    family = str(getattr(op, "name", None) or type(op).__name__.removesuffix("RV").lower())
    hint = _SUPPORTS.get(family, "Check that row's outcome and inputs against the distribution")
    return ValueError(
        f"{variable.name!r} is impossible under its {family} distribution in {bad.sum()} row(s)"
        f"{broken}: {where}. {hint}. Correct the data, change the distribution, or pass start= "
        "if other parameter values would allow it."
    )


def _broken_rule(term: Variable, values: dict[Variable, np.ndarray]) -> str:
    for variable in ancestors([term]):
        node = variable.owner
        checked = node is not None and isinstance(node.op, CheckParameterValue)
        if checked and not all(evaluate(node.inputs[1:], values)):
            return f" (it needs {node.op.msg})"
    return ""
