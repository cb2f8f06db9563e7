"""The posterior density as plain NumPy functions of batches of points.

A *point* is a row of numbers: `values` on the parameters' own scale, `free` on the unbounded one.
"""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from rethinking_pymc.graph import checks
from rethinking_pymc.graph.pooling import pooled
from rethinking_pymc.graph.program import Program
from rethinking_pymc.graph.runner import Runner
from rethinking_pymc.graph.snapshot import Draws, Snapshot, flatten, unflatten


class Density:
    """All that the engines ask of a model."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._equations = snapshot.equations
        self._shapes = list(snapshot.shapes.values())

    @cached_property
    def pooled(self) -> Snapshot:
        return pooled(self.snapshot, lambda: self.named(self.constrain(self.scattered(2))))

    def _runner(self, program: Program) -> Runner:
        return self.pooled.runner(program)

    def named(self, values: np.ndarray) -> Draws:
        """Points as an array for each parameter."""
        return {
            rv.name: part.astype(np.int64) if "int" in rv.dtype else part
            for rv, part in zip(
                self.snapshot.parameters, unflatten(values, self._shapes), strict=True
            )
        }

    def _own(self, values: np.ndarray) -> list[np.ndarray]:
        return list(self.named(values).values())

    @cached_property
    def _free_centre(self) -> list[np.ndarray]:
        centre = [value[None] for value in self.snapshot.centre.values()]
        return self.snapshot.runner(self._equations.unconstrain)(*centre)

    @cached_property
    def free_shapes(self) -> list[tuple[int, ...]]:
        return [part.shape[1:] for part in self._free_centre]

    @cached_property
    def owners(self) -> list[Any]:
        """The parameter that each free coordinate belongs to."""
        sized = zip(self.snapshot.parameters, self.free_shapes, strict=True)
        return [rv for rv, shape in sized for _ in range(math.prod(shape))]

    @cached_property
    def transformed(self) -> np.ndarray:
        """Which free coordinates are on a bent scale, such as a logarithm or a logit."""
        bent = np.array([self._equations.transforms[rv] is not None for rv in self.owners])
        if bent.any():  # a transform may leave some as they are, such as the first cutpoint
            pushes = np.eye(bent.size)[bent]
            low, middle, high = np.split(
                self.constrain(np.concatenate([0 * pushes, pushes, 2 * pushes])), 3
            )
            bent[bent] = ~np.isclose(high - middle, middle - low, rtol=1e-3, atol=0).all(axis=1)
        return bent

    @property
    def discrete(self) -> list[str]:
        return [rv.name for rv in self.snapshot.parameters if "int" in rv.dtype]

    def constrain(self, free: np.ndarray) -> np.ndarray:
        run = self.snapshot.runner(self._equations.constrain)
        return flatten(run(*unflatten(free, self.free_shapes)))

    def unconstrain(self, values: np.ndarray) -> np.ndarray:
        return flatten(self.snapshot.runner(self._equations.unconstrain)(*self._own(values)))

    def terms(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """The log density of each variable and potential."""
        totals = self._runner(self._equations.each_total)(*self._own(values))
        return {v.name: total for v, total in zip(self._equations.totals, totals, strict=True)}

    def log_posterior(self, values: np.ndarray) -> np.ndarray:
        return _impossible_if_nan(sum(self.terms(values).values()))

    def log_prior(self, values: np.ndarray) -> np.ndarray:
        run = self.snapshot.runner(self._equations.log_prior)
        return _impossible_if_nan(sum(run(*self._own(values))))

    def in_support(self, values: np.ndarray) -> np.ndarray:
        """Whether the priors, and transforms such as an ordering, allow each point."""
        return (self.log_prior(values) > -np.inf) & self.within_transforms(values)

    def within_transforms(self, values: np.ndarray) -> np.ndarray:
        """Whether each point keeps to the bounds and orderings that no density enforces."""
        return ~np.isnan(self.unconstrain(values)).any(axis=1)

    def slope(self, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log density of the parameters' own scale, and its gradient along the free one."""
        run = self._runner(self._equations.slope)
        height, *gradient = run(*unflatten(free, self.free_shapes))
        return height, flatten(gradient)

    def sampling_density(self, free: np.ndarray) -> np.ndarray:
        """The log density of the free scale."""
        run = self._runner(self._equations.sampling_density)
        return _impossible_if_nan(run(*unflatten(free, self.free_shapes))[0])

    @cached_property
    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The lowest and highest value of each element: where a push ceases to move it."""
        has_transform = [self._equations.transforms[rv] is not None for rv in self.owners]
        push = np.eye(len(self.owners))[has_transform]
        pushes = np.concatenate([push, -push, np.zeros((1, len(self.owners)))])
        near, far = self.constrain(400 * pushes), self.constrain(800 * pushes)
        own = zip(self.snapshot.parameters, self._shapes, strict=True)
        limited = np.concatenate(
            [np.full(math.prod(s), self._equations.transforms[rv] is not None) for rv, s in own]
        )

        def limit(extreme: np.ufunc, default: float) -> np.ndarray:
            furthest = extreme.reduce(far)
            settled = np.isclose(extreme.reduce(near), furthest, rtol=1e-4, atol=1e-100)
            return np.where(limited & settled, furthest, default)

        return limit(np.fmin, -np.inf), limit(np.fmax, np.inf)

    def scattered(self, count: int, spread: Any = 1.0) -> np.ndarray:
        """Fixed points round the centre. Ordered values, which start out tied, begin at 0."""
        centre = np.nan_to_num(flatten(self._free_centre), nan=0, posinf=0, neginf=0)
        noise = np.random.default_rng(0).uniform(-1, 1, (count, centre.size))
        return centre + noise * spread * np.array(["int" not in rv.dtype for rv in self.owners])

    @property
    def landmarks(self) -> np.ndarray:
        """Fixed free points from the priors; none if those cannot be drawn from."""
        try:
            arrays = self.snapshot.runner(self._equations.forward)(
                draws=80, rng=np.random.default_rng(0)
            )
        except (ValueError, NotImplementedError):
            return np.empty((0, len(self.owners)))
        free = self.unconstrain(flatten(arrays))
        return free[np.isfinite(free).all(axis=1)]

    def start(self, chosen: Mapping[str, Any] | None = None) -> np.ndarray:
        """A free point at which the data are possible, or an error that says why there is none."""
        centre = self.scattered(1, 0.0)
        if chosen:
            centre = self._chosen_start(chosen, centre)
        # A zero under a Gamma is possible at a shape of exactly 1, so look just beside it too.
        beside = centre + 1e-9 * np.array([rv.name not in self.discrete for rv in self.owners])
        possible = np.isfinite(self.log_posterior(self.constrain(np.concatenate([centre, beside]))))
        on_edge = possible[0]
        if possible.all() or (chosen and possible[0]):
            return centre[0]
        if not chosen:
            # A rising ramp suits cutpoints that nothing else keeps in order.
            ramp = centre + np.linspace(-1, 1, centre.size) * (not self.discrete)
            spreads = np.logspace(-1, 4, min(400, max(10, 10**7 // self.snapshot.rows)))[:, None]
            for candidates in ramp, self.scattered(len(spreads), spreads):
                possible = np.isfinite(self.log_posterior(self.constrain(candidates)))
                if possible.any():
                    return candidates[np.argmax(possible)]
        raise checks.impossible_data(
            self.snapshot, self.named(self.constrain(beside if on_edge else centre))
        )

    def _chosen_start(self, chosen: Mapping[str, Any], centre: np.ndarray) -> np.ndarray:
        values = flatten([value[None] for value in self.snapshot.starting_at(chosen).values()])
        free = self.unconstrain(values)
        for rv, usable in zip(self.owners, np.isfinite(free[0]), strict=True):
            if not usable and rv.name in chosen:
                raise ValueError(
                    f"start[{rv.name!r}] is {chosen[rv.name]}, which is on or outside the bounds "
                    "of its prior. Start inside them, or leave it out."
                )
        return np.where(np.isfinite(free), free, centre)


def _impossible_if_nan(log_density: Any) -> np.ndarray:
    return np.where(np.isnan(log_density), -np.inf, log_density)
