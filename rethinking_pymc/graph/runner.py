"""Take a program's steps, for a batch of draws at a time."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from pytensor.graph.basic import Apply, Variable

from rethinking_pymc.graph import kernels

if TYPE_CHECKING:
    from rethinking_pymc.graph.program import Program

type Values = Mapping[Variable, Any]

RANDOMNESS = 0  # the slot that every random generator reads
_CACHE_SIZED = 2**16  # numbers in an array that stays in the processor's cache
_MEMORY_SIZED = 2**21  # numbers in an array of which dozens fit in memory
_NEUTRAL = {np.add: 0, np.subtract: 0, np.multiply: 1, np.divide: 1, np.power: 1}


class Step(NamedTuple):
    """One operation, on values that are kept in numbered slots."""

    run: kernels.Kernel
    reads: tuple[int, ...]
    writes: tuple[int, ...]
    node: Apply
    frees: tuple[int, ...] = ()


class Runner:
    """A `Program` with its data. The first call works out all that no draw can change.

    That includes shapes, so later calls may differ only in the number of draws.
    """

    def __init__(self, program: "Program", values: Values) -> None:
        self._program = program
        self._slots: list[Any] = [None] * len(program.batched)
        for slot, value in program.constants.items():
            self._slots[slot] = value
        self._values = {variable: values[variable] for variable in program.given}
        for variable, slot in program.given.items():
            self._slots[slot] = kernels.widen(values[variable])
        self._steps: list[Step] | None = None
        self.width = 1  # numbers a draw in the largest array on the way, known after a call

    def holds(self, values: Values) -> bool:
        """Whether it would be the same if bound to these values."""
        return all(values[variable] is held for variable, held in self._values.items())

    def __call__(
        self, *inputs: np.ndarray, draws: int | None = None, rng: Any = None
    ) -> list[np.ndarray]:
        """The outputs, each with a leading axis of draws. Large batches run in parts."""
        draws = len(inputs[0]) if draws is None else draws
        with np.errstate(all="ignore"):
            if self._steps is None:
                self._steps = self._rehearse([values[:1] for values in inputs])
            chunk = max(_CACHE_SIZED // self.width, min(16, _MEMORY_SIZED // self.width), 1)
            if draws <= chunk:
                return self._run(self._steps, inputs, draws, rng)
            results: list[np.ndarray] = []
            for start in range(0, draws, chunk):
                part = slice(start, min(start + chunk, draws))
                values = self._run(self._steps, [x[part] for x in inputs], part.stop - start, rng)
                results = results or [np.empty((draws, *v.shape[1:]), v.dtype) for v in values]
                for result, value in zip(results, values, strict=True):
                    result[part] = value
            return results

    def _load(self, inputs: Sequence[np.ndarray], draws: int, rng: Any) -> list[Any]:
        slots = self._slots.copy()
        slots[RANDOMNESS] = kernels.Randomness(rng, draws)
        for slot, values in zip(self._program.inputs, inputs, strict=True):
            slots[slot] = values
        return slots

    def _run(
        self, steps: list[Step], inputs: Sequence[np.ndarray], draws: int, rng: Any
    ) -> list[np.ndarray]:
        slots = self._load(inputs, draws, rng)
        for run, reads, writes, _, frees in steps:
            # Spelled out, as this loop is most of a small fit.
            if len(reads) == 2 and len(writes) == 1:
                slots[writes[0]] = run(slots[reads[0]], slots[reads[1]])
            elif len(reads) == 1 and len(writes) == 1:
                slots[writes[0]] = run(slots[reads[0]])
            else:
                _take(run, reads, writes, slots)
            for slot in frees:
                slots[slot] = None
        batched = self._program.batched
        return [
            slots[out] if batched[out] else np.repeat(np.asarray(slots[out])[None], draws, 0)
            for out in self._program.outputs
        ]

    def _rehearse(self, inputs: Sequence[np.ndarray]) -> list[Step]:
        """Run one draw, keep what does not vary, and return the steps that remain."""
        program, batched = self._program, self._program.batched
        slots = self._load(inputs, 1, np.random.default_rng(0))
        varying: list[Step] = []
        same: dict[int, int] = {}  # for each step that is left out, the slot to read in its place
        for run, reads, writes, node, frees in program.steps:
            _take(run, reads, writes, slots)
            if batched[writes[0]]:
                self.width = max(self.width, getattr(slots[writes[-1]], "size", 1))
                source = _handed_on(run, reads, slots, batched)
                if (
                    source is not None
                    and writes[0] not in program.outputs
                    and _can_stand_for(source, writes[0], slots, batched)
                ):
                    same[writes[0]] = same.get(source, source)
                else:
                    varying.append(Step(run, tuple([same.get(x, x) for x in reads]), writes, node))
                    for slot in reads:
                        if not batched[slot]:
                            self._slots[slot] = slots[slot]
            for slot in frees:
                slots[slot] = None
        for slot in program.outputs:
            self._slots[slot] = None if batched[slot] else slots[slot]
        return schedule(varying, program.outputs)


def _take(
    run: kernels.Kernel, reads: Sequence[int], writes: Sequence[int], slots: list[Any]
) -> None:
    result = run(*[slots[slot] for slot in reads])
    if len(writes) == 1:
        slots[writes[0]] = result
    else:
        for slot, value in zip(writes, result, strict=True):
            slots[slot] = value


def _handed_on(
    run: kernels.Kernel, reads: Sequence[int], slots: list[Any], batched: list[bool]
) -> int | None:
    """The slot whose values a step leaves as they are, with these data.

    Log densities are full of such steps: a switch that all rows take alike, a division by 1.
    """
    if run is np.where and not batched[reads[0]]:
        condition = slots[reads[0]]
        return reads[1] if condition.all() else None if condition.any() else reads[2]
    if run in _NEUTRAL and not batched[reads[1]]:
        return reads[0] if (slots[reads[1]] == _NEUTRAL[run]).all() else None
    return None


def _can_stand_for(slot: int, other: int, slots: list[Any], batched: list[bool]) -> bool:
    first, second = slots[slot], slots[other]
    return batched[slot] and first.shape == second.shape and first.dtype == second.dtype


def schedule(steps: list[Step], outputs: list[int]) -> list[Step]:
    """The steps that the outputs need, each with the slots that it is the last to read."""
    needed, kept = set(outputs), []
    for run, reads, writes, node, _ in reversed(steps):
        if not needed.isdisjoint(writes):
            kept.append(Step(run, reads, writes, node, tuple(set(reads) - needed)))
            needed.update(reads)
    return kept[::-1]
