"""A model together with the data that it held at one moment."""

import copy
import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pymc as pm
from pymc.initial_point import make_initial_point_expression
from pytensor.graph.basic import Constant, Variable
from pytensor.tensor import TensorVariable

from rethinking_pymc.errors import listing, unknown
from rethinking_pymc.graph.equations import Equations
from rethinking_pymc.graph.program import Program, evaluate
from rethinking_pymc.graph.runner import Runner
from rethinking_pymc.graph.walk import unwrapped
from rethinking_pymc.inputs import numbers

type Draws = dict[str, np.ndarray]


class Snapshot:
    """What a model's variables are called, how they are labelled, and what data they hold.

    The data are copies, so a later `pm.set_data` changes nothing here.
    """

    def __init__(self, model: pm.Model | None) -> None:
        if model is None and (model := pm.Model.get_context(error_if_none=False)) is None:
            raise TypeError("pass a model, or make this call inside `with pm.Model():`.")
        if not isinstance(model, pm.Model):
            hint = " Call the builder first, as in m4_3()." if callable(model) else ""
            raise TypeError(f"model must be a pm.Model, not {type(model).__name__}.{hint}")
        if not model.free_RVs:
            raise ValueError("the model has no parameter. Give a variable a prior and no data.")
        if not all(isinstance(rv, TensorVariable) for rv in model.basic_RVs):
            raise TypeError(
                "pymc.dims variables are not supported. Use pm.Normal(..., dims=) and its kin."
            )
        if "sample" in model.dim_lengths:
            raise ValueError("the dim 'sample' is where draws go. Give yours another name.")
        self.model = model
        self._replaced = False
        self._latest: dict[Program, Runner] = {}  # shared with the snapshots of other data
        self.equations = Equations(model)
        self.parameters = self.equations.parameters
        self.outcomes = self.equations.outcomes
        self.coords = {dim: labels for dim, labels in model.coords.items() if labels is not None}
        self.data: dict[Variable, Any] = {v: _contents(v) for v in self.equations.shared}
        observed = evaluate([model.rvs_to_values[rv] for rv in self.outcomes], self.data)
        self._observe(dict(zip(self.outcomes, observed, strict=True)))

    def _observe(self, observed: Mapping[Variable, np.ndarray]) -> None:
        self.observed = dict(observed)
        self.data |= {self.equations.values[rv]: values for rv, values in observed.items()}
        self.data |= {v: np.ones(len(observed[rv])) for rv, v in self.equations.repeats.items()}
        self._runners: dict[Program, Runner] = {}
        self._indexes: dict[str, pd.Index] = {}

    def with_data(
        self, values: Mapping[Variable, Any], coords: Mapping[str, Any] | None = None
    ) -> Self:
        """The same equations on other values of inputs, outcomes and lengths of dims."""
        other = copy.copy(self)
        other._replaced = True
        other.coords = self.coords | dict(coords or {})
        other.data = self.data | {v: x for v, x in values.items() if v not in self.observed}
        for rv in self.outcomes:
            if rv in values and (held := self.container(rv)) is not None:
                other.data[held] = values[rv]
        other._observe({rv: values.get(rv, old) for rv, old in self.observed.items()})
        return other

    def is_current(self) -> bool:
        """Whether the model itself holds these very data."""
        held = (
            np.array_equal(_contents(v), self.data[v], equal_nan=True)
            for v in self.equations.shared
        )
        return not self._replaced and all(held)

    def runner(self, program: Program) -> Runner:
        if program not in self._runners:
            # The priors and transforms read none of the rows, so other rows need no new runner.
            if program not in self._latest or not self._latest[program].holds(self.data):
                self._latest[program] = program.bind(self.data)
            self._runners[program] = self._latest[program]
        return self._runners[program]

    def in_order(self, draws: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        return [draws[rv.name] for rv in self.parameters]

    def variable(self, name: str) -> Variable:
        if name not in self.model.named_vars:
            raise ValueError(unknown("variable", name, self.model.named_vars))
        return self.model[name]

    @cached_property
    def inputs(self) -> dict[str, Variable]:
        """The `pm.Data` that go into the model, as opposed to those that are only observed."""
        used = set(self.equations.graph)
        return {variable.name: variable for variable in self.model.data_vars if variable in used}

    def container(self, outcome: Variable) -> Variable | None:
        """The `pm.Data` that holds an outcome's observations, if one does."""
        held = unwrapped(self.model.rvs_to_values[outcome])
        return held if held in self.model.data_vars else None

    @property
    def rows(self) -> int:
        """The length of the longest outcome or input; with none, of any array in the model."""
        arrays = [x for x in self.data.values() if np.ndim(x)]
        arrays = arrays or [v.data for v in self.equations.graph if isinstance(v, Constant)]
        return max([1, *(len(x) for x in arrays if np.ndim(x))])

    @cached_property
    def centre(self) -> Draws:
        """A typical value of each parameter under its prior."""
        return self.starting_at({})

    def starting_at(self, start: Mapping[str, Any]) -> Draws:
        """PyMC's starting values, with those in `start` in their place."""
        chosen = dict(self.model.rvs_to_initial_values)
        by_name = {rv.name: rv for rv in self.parameters}
        for name, value in start.items():
            if name not in by_name:
                raise ValueError(unknown("parameter", name, by_name) + " Check start=.")
            if np.shape(value) not in [(), self.shapes[name]]:
                raise ValueError(
                    f"start[{name!r}] has shape {np.shape(value)}, but needs {self.shapes[name]}."
                )
            chosen[by_name[name]] = np.broadcast_to(numbers(value, name), self.shapes[name])
        points = make_initial_point_expression(
            free_rvs=self.parameters, rvs_to_transforms={}, initval_strategies=chosen
        )
        return dict(zip(by_name, evaluate(points, self.data), strict=True))

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of each parameter."""
        return {name: value.shape for name, value in self.centre.items()}

    @property
    def size(self) -> int:
        """The number of parameters, counting each element."""
        return sum(value.size for value in self.centre.values())

    def at(self, point: Mapping[str, np.ndarray]) -> dict[Variable, Any]:
        """Values for the model's own graph: the data, and one draw of the parameters."""
        return self.data | self.observed | {rv: point[rv.name] for rv in self.parameters}

    def dims(self, variable: Variable) -> tuple[str | None, ...]:
        """The dims that the user declared, with None for each other axis."""
        named = self.model.named_vars.get(variable.name) is variable
        declared = self.model.named_vars_to_dims.get(variable.name) if named else None
        return tuple(declared or [None] * variable.ndim)

    def axes(self, variable: Variable) -> list[str]:
        """A distinct name for each axis; ArviZ's, where the user gave none."""
        dims = self.dims(variable)
        return [
            dim if dim and dim not in dims[:axis] else f"{variable.name}_dim_{axis}"
            for axis, dim in enumerate(dims)
        ]

    def labels(self, dim: str | None, length: int) -> pd.Index:
        """The labels along a dim, or positions from 0 where it has none."""
        if dim is None or len(self.coords.get(dim, ())) != length:
            return pd.RangeIndex(length)
        if dim not in self._indexes:
            self._indexes[dim] = storable(self.coords[dim])
        return self._indexes[dim]

    def element_names(self, variable: Variable, shape: Sequence[int]) -> list[str]:
        along = [self.labels(*axis) for axis in zip(self.dims(variable), shape, strict=True)]
        return element_names(variable.name, along)

    @cached_property
    def parameter_names(self) -> list[str]:
        """A name for each element of each parameter, such as `a[female]`."""
        return [n for rv in self.parameters for n in self.element_names(rv, self.shapes[rv.name])]

    def describe_row(self, variable: Variable, values: np.ndarray, bad: np.ndarray) -> str:
        """Words for the first bad row, such as "row 3 holds -1"."""
        if values.ndim == 0:
            return f"it is {values.item():g}"
        row = int(np.argwhere(np.atleast_1d(bad))[0, 0]) if np.ndim(bad) else 0
        label = self.labels(self.dims(variable)[0], len(values))[row]
        return f"row {listing([label])} holds {values[row].tolist()}"

    def is_per_row(self, variable: Variable, shape: Iterable[int]) -> bool:
        """Whether the variable has a value for each row of an outcome."""
        rows = [(self.dims(rv)[0], len(values)) for rv, values in self.observed.items() if rv.ndim]
        return any(
            same_axis(a, b) for a in zip(self.dims(variable), shape, strict=True) for b in rows
        )


def same_axis(first: tuple[str | None, int], second: tuple[str | None, int]) -> bool:
    """Axes, each a dim and a length, are told apart by name if both have one, else by length."""
    return first[0] == second[0] if first[0] and second[0] else first[1] == second[1]


def element_names(name: str, labels: Sequence[Sequence[Any]]) -> list[str]:
    """`a` for a scalar, else `a[label]` or `a[label, label]` for each element."""
    if not labels:
        return [name]
    return [f"{name}[{', '.join(map(str, each))}]" for each in itertools.product(*labels)]


def storable(labels: Sequence[Any]) -> pd.Index:
    """Labels as plain numbers, dates or text, which is what NetCDF can hold."""
    if isinstance(labels, pd.Index) and isinstance(labels.dtype, np.dtype) and labels.dtype != "O":
        return labels.rename(None)
    index = pd.Index(list(labels), tupleize_cols=False)
    plain = isinstance(index.dtype, np.dtype) and index.dtype.kind in "biufM"
    return index if plain else pd.Index([str(label) for label in index], dtype=object)


def flatten(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Batches of several variables as one matrix, with a row for each draw."""
    return np.concatenate([values.reshape(len(values), -1) for values in arrays], axis=1)


def unflatten(matrix: np.ndarray, shapes: Sequence[tuple[int, ...]]) -> list[np.ndarray]:
    arrays, start = [], 0
    for shape in shapes:
        stop = start + math.prod(shape)
        arrays.append(matrix[:, start:stop].reshape(len(matrix), *shape))
        start = stop
    return arrays


def _contents(shared: Variable) -> np.ndarray:
    values = shared.get_value()
    return values if values.dtype.kind in "biuf" else numbers(values, shared.name)
