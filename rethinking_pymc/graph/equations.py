"""A model's log density and transforms as programs, worked out once and good for any data."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pymc as pm
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.compile import SharedVariable
from pytensor.graph.basic import Variable
from pytensor.graph.traversal import ancestors

from rethinking_pymc.graph.program import Program
from rethinking_pymc.graph.terms import log_densities
from rethinking_pymc.graph.walk import lookups, operation, replaced, sources, trials

_STEPS = (ps.LT, ps.LE, ps.GT, ps.GE, ps.Floor, ps.Ceil, ps.RoundHalfToEven, ps.Sign)


class Equations:
    """The symbolic side of a model.

    Each random variable has a stand-in, in `values`, on its own scale. Each parameter also has
    one in `free`, on the unbounded scale where searches and samplers move.
    """

    def __init__(self, model: pm.Model) -> None:
        self.model = model
        self.parameters: list[Variable] = list(model.free_RVs)
        self.outcomes: list[Variable] = list(model.observed_RVs)
        self.potentials: list[Variable] = list(model.potentials)
        self.transforms = {rv: model.rvs_to_transforms[rv] for rv in self.parameters}
        self.values = {rv: rv.type(name=rv.name) for rv in self.parameters}
        for rv in self.outcomes:  # with any number of rows
            shape = (None, *rv.type.shape[1:])[: rv.ndim]
            self.values[rv] = pt.tensor(rv.name, dtype=rv.dtype, shape=shape)
        self.free = [model.rvs_to_values[rv].type() for rv in self.parameters]
        # How often each row of an outcome occurs, so that equal rows are computed once.
        self.repeats = {rv: pt.vector() for rv in self.outcomes if rv.ndim > _support_ndim(rv)}
        everything = [*model.named_vars.values(), *model.rvs_to_values.values()]
        self.shared = [
            variable
            for variable in ancestors([*everything, *model.dim_lengths.values()])
            if isinstance(variable, SharedVariable) and hasattr(variable.type, "dtype")
        ]

    @cached_property
    def graph(self) -> list[Variable]:
        """Every variable whose values go into the model."""
        return sources([*self.values, *self.potentials, *self.model.deterministics])

    @cached_property
    def lookups(self) -> list[tuple[Variable, Variable, int]]:
        return list(lookups(self.graph))

    @cached_property
    def whole_numbers(self) -> set[Variable]:
        """What the model takes for whole numbers: codes, and numbers of trials."""
        codes = [codes for codes, _, _ in self.lookups]
        offset = [
            source for source in sources(codes) if source in self.shared and "int" in source.dtype
        ]
        return {*trials(self.graph), *codes, *offset}

    @cached_property
    def stepped(self) -> list[Variable]:
        """Parameters that go into a comparison or a rounding, whose steps no gradient shows."""
        steps = [v for v in self.graph if isinstance(operation(v), _STEPS)]
        causes = set(sources([step for step in steps if step.ndim], stop=self.values))
        return [rv for rv in self.parameters if rv in causes]

    @cached_property
    def terms(self) -> dict[Variable, Variable]:
        """The log density of each random variable and potential, element by element."""
        return log_densities(self.values, self.potentials)

    def program(
        self, outputs: Sequence[Variable], *, free: bool = False, **options: Any
    ) -> Program:
        """A program that takes the parameters, on their own or on the free scale."""
        data = [*self.shared, *(self.values[rv] for rv in self.outcomes), *self.repeats.values()]
        if free:
            return Program(self.free, outputs, data, meanings=self.constrained, **options)
        return Program([self.values[rv] for rv in self.parameters], outputs, data, **options)

    @cached_property
    def totals(self) -> dict[Variable, Variable]:
        """Each term as one number."""
        totals = {}
        for variable, term in self.terms.items():
            weighted = term.T * self.repeats[variable] if variable in self.repeats else term
            totals[variable] = weighted.sum() if weighted.ndim else weighted
        return totals

    @cached_property
    def each_total(self) -> Program:
        return self.program(list(self.totals.values()))

    @cached_property
    def forward(self) -> Program:
        """Draws of the parameters from the distributions that they are declared with."""
        return Program([], self.parameters, self.shared)

    @cached_property
    def log_prior(self) -> Program:
        """Potentials count as prior, since they may be what bounds a parameter."""
        return self.program([self.totals[v] for v in self.parameters + self.potentials])

    @cached_property
    def constrained(self) -> dict[Variable, Variable]:
        """What each parameter's stand-in is on the free scale."""
        return {
            self.values[rv]: self._transformed(rv, "backward", free)
            for rv, free in zip(self.parameters, self.free, strict=True)
        }

    @cached_property
    def constrain(self) -> Program:
        return self.program(list(self.constrained), free=True)

    @cached_property
    def unconstrain(self) -> Program:
        free = [self._transformed(rv, "forward", self.values[rv]) for rv in self.parameters]
        return self.program(free)

    @cached_property
    def density(self) -> Variable:
        """The log density of the parameters' own scale, whose peak is the book's mode."""
        return pt.add(0.0, *self.totals.values())

    @cached_property
    def free_density(self) -> Variable:
        """The log density of the free scale, as samplers need it."""
        jacobians = [
            self._transformed(rv, "log_jac_det", free).sum()
            for rv, free in zip(self.parameters, self.free, strict=True)
            if self.transforms[rv] is not None
        ]
        return sum(jacobians, self.density)

    @cached_property
    def slope(self) -> Program:
        return self.program([self.density], free=True, slope=True)

    @cached_property
    def sampling_density(self) -> Program:
        return self.program([self.free_density], free=True)

    def _transformed(self, rv: Variable, method: str, value: Variable) -> Variable:
        """Apply a parameter's transform, whose bounds may be other parameters."""
        if (transform := self.transforms[rv]) is None:
            return value
        result = getattr(transform, method)(value, *rv.owner.inputs)
        return replaced([pt.as_tensor(result)], self.values)[0]


def _support_ndim(rv: Variable) -> int:
    return getattr(rv.owner.op, "ndim_supp", rv.ndim) or 0
