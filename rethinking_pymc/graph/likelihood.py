"""The log likelihood of each row, at each draw."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.traversal import ancestors

from rethinking_pymc.graph.program import Program, evaluate
from rethinking_pymc.graph.rows import training_summaries
from rethinking_pymc.graph.runner import Runner
from rethinking_pymc.graph.snapshot import Draws, Snapshot

_BLOCK = 2**22  # draws times rows at a time


class Pointwise:
    """The log likelihood of some outcomes, for any of the fit's rows or for new ones."""

    def __init__(self, fitted: Snapshot, outcomes: Sequence[Variable], draws: Draws) -> None:
        self._fitted, self._draws = fitted, fitted.in_order(draws)
        equations = fitted.equations
        self._name = outcomes[0].name
        self._parameters = [equations.values[rv] for rv in fitted.parameters]
        self._terms = [equations.terms[rv] for rv in outcomes]
        first = (values[0] for values in self._draws)
        self._training = fitted.data | dict(zip(self._parameters, first, strict=True))
        shapes = {
            rv.name: x.shape
            for rv, x in zip(outcomes, evaluate(self._terms, self._training), strict=True)
        }
        if len(set(shapes.values())) > 1:
            raise ValueError(f"outcomes scored together need the same rows, but have {shapes}.")
        self.shape: tuple[int, ...] = shapes[self._name]

    def of(self, rows: Snapshot | None = None) -> np.ndarray:
        """An array (draw, row): for the fit's own rows, or for those of another snapshot."""
        return _summed(
            self._bind(self._fitted.data if rows is None else self._on_new_rows(rows))(*self._draws)
        )

    def blocks(self) -> Iterator[np.ndarray]:
        """The same for the fit's own rows, some rows at a time, in bounded memory."""
        draws, size = len(self._draws[0]), math.prod(self.shape)
        if draws * size <= _BLOCK:
            yield self.of()
            return
        whole = self._bind(self._fitted.data)
        first = _summed(whole(*(values[:1] for values in self._draws)))
        rows, each = self.shape[0], size // self.shape[0]
        step = max(1, _BLOCK // (draws * each))
        for start in range(0, rows, step):
            columns = slice(start * each, (start + step) * each)
            block = self._alone(slice(start, start + step))
            if (
                block is None
                or block[:1].shape != first[:, columns].shape
                or not np.allclose(block[0], first[0, columns], rtol=1e-10)
            ):
                # These rows need the others, so compute them all and keep these.
                parts = np.array_split(np.arange(draws), math.ceil(draws * size / _BLOCK))
                block = np.concatenate(
                    [
                        _summed(whole(*(x[p] for x in self._draws)))[:, columns].copy()
                        for p in parts
                        if p.size
                    ]
                )
            yield block

    def _alone(self, rows: slice) -> np.ndarray | None:
        arrays = {v: v.data for v in ancestors(self._terms) if isinstance(v, Constant)}
        arrays |= self._fitted.data
        cut = {v: x[rows] for v, x in arrays.items() if np.shape(x)[:1] == self.shape[:1]}
        try:
            return _summed(self._bind(self._fitted.data | cut)(*self._draws))
        except (ValueError, IndexError):
            return None

    def _bind(self, data: dict[Variable, np.ndarray]) -> Runner:
        return Program(self._parameters, self._terms, data).bind(data)

    def _on_new_rows(self, rows: Snapshot) -> dict[Variable, np.ndarray]:
        old = self._fitted.data
        changed = [v for v in old if rows.data[v] is not old[v]]
        columns = [v for v in changed if np.ndim(old[v]) and len(old[v]) == self.shape[0]]
        lengths = [v for v in changed if v in self._fitted.model.dim_lengths.values()]
        return rows.data | training_summaries(
            self._terms, self._training, columns, lengths, self._parameters, self._name
        )


def _summed(terms: list[np.ndarray]) -> np.ndarray:
    return sum(terms[1:], terms[0]).reshape(len(terms[0]), -1)
