"""Plan how to run a PyTensor graph in NumPy, with no compiling.

Compiling a small model takes seconds; planning it here takes a millisecond.
"""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from pytensor.compile.builders import OpFromGraph
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.replace import vectorize_graph
from pytensor.graph.traversal import toposort
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.random.type import RandomType

from rethinking_pymc.graph import kernels
from rethinking_pymc.graph.formula import Call, Formula
from rethinking_pymc.graph.gradient import Visit, gradient
from rethinking_pymc.graph.loops import loop_kernel, loops_until_done
from rethinking_pymc.graph.runner import RANDOMNESS, Runner, Step, Values, schedule


def usual_kernel(node: Apply, batched: Sequence[bool], plan: Callable[..., Any]) -> kernels.Kernel:
    return loop_kernel(node, batched, plan) or kernels.kernel(node, batched)


class Program:
    """A plan for computing `outputs`.

    Each call passes a batch of draws for the `inputs`. Variables in `given` take their values
    from `bind`, wherever they are in the graph. Any other random variable is drawn afresh.
    A variable in `meanings` stands for its expression there, which may use the earlier ones.
    With `slope`, the gradient of the one output follows it, an array for each input.
    """

    def __init__(
        self,
        inputs: Sequence[Variable],
        outputs: Sequence[Variable],
        given: Collection[Variable] = (),
        *,
        meanings: Mapping[Variable, Variable] | None = None,
        slope: bool = False,
        kernel: Callable[..., kernels.Kernel] = usual_kernel,
    ) -> None:
        self._kernel = kernel
        self.batched = [True]
        self.constants: dict[int, Any] = {}
        self._constant_slots: dict[Hashable, int] = {}
        self._steps: dict[Hashable, Step] = {}  # by what they compute, so that none is repeated
        self.given = {variable: self._new_slot(False) for variable in given}
        self.inputs = [self._new_slot(True) for _ in inputs]

        varied = dict(zip(inputs, self.inputs, strict=True))
        slots = self.given | varied
        visits: list[Visit] = []
        for variable, meaning in (meanings or {}).items():
            [slots[variable]] = self._plan([meaning], slots, visits)
        self.outputs = self._plan(outputs, slots, visits)
        if slope:
            self.outputs += gradient(self.outputs[0], varied, visits, self.batched, self._use)
        self.steps = schedule(list(self._steps.values()), self.outputs)
        read = {slot for step in self.steps for slot in step.reads}.union(self.outputs)
        self.given = {variable: slot for variable, slot in self.given.items() if slot in read}

    def bind(self, values: Values) -> Runner:
        """The function that this plan computes for these values of the given variables."""
        return Runner(self, values)

    def _new_slot(self, batched: bool) -> int:
        self.batched.append(batched)
        return len(self.batched) - 1

    def _plan(
        self, outputs: Sequence[Variable], slots: dict[Variable, int], visits: list[Visit]
    ) -> list[int]:
        def slot(variable: Variable) -> int:
            if variable not in slots:
                slots[variable] = self._plan_leaf(variable)
            return slots[variable]

        for node in toposort(outputs, blockers=list(slots)):
            reads = tuple(map(slot, node.inputs))
            if kernels.passes_through(node):
                writes: Sequence[int] = reads[:1]
            else:
                visits.append(Visit(node, reads, writes := self._plan_node(node, reads)))
            for variable, write in zip(node.outputs, writes, strict=True):
                slots.setdefault(variable, write)
        return [slot(variable) for variable in outputs]

    def _plan_leaf(self, variable: Variable) -> int:
        if isinstance(variable.type, RandomType):
            return RANDOMNESS
        value = variable.data if isinstance(variable, Constant) else variable.get_value()
        value = kernels.widen(value)
        small = isinstance(value, np.ndarray) and value.size == 1
        return self._constant((value.dtype, value.ndim, value.item()) if small else variable, value)

    def _constant(self, key: Hashable, value: Any) -> int:
        if (slot := self._constant_slots.get(key)) is None:
            slot = self._constant_slots[key] = self._new_slot(False)
            self.constants[slot] = value
        return slot

    def _plan_node(self, node: Apply, reads: tuple[int, ...]) -> Sequence[int]:
        op = node.op
        if isinstance(op, Call):
            return self._use(op.formula, reads)
        if isinstance(op, Blockwise) and op.batch_ndim(node) == 0:
            return self._inline(node.inputs, op.core_op.make_node(*node.inputs).outputs, reads)
        if isinstance(op, OpFromGraph) and not loops_until_done(op):
            return self._inline(op.inner_inputs, op.inner_outputs, reads)
        if isinstance(core := getattr(op, "core_op", None), OpFromGraph):
            stand_ins = [variable.type() for variable in node.inputs]
            outputs = vectorize_graph(
                core.inner_outputs, dict(zip(core.inner_inputs, stand_ins, strict=True))
            )
            return self._inline(stand_ins, outputs, reads)
        if (step := self._steps.get(key := _identity(node, reads))) is None:
            batched = [self.batched[read] for read in reads]
            varies = any(b and not kernels.reads_only_shape(node, i) for i, b in enumerate(batched))
            run = self._kernel(node, batched, partial(Program, kernel=self._kernel))
            writes = tuple(self._new_slot(varies) for _ in node.outputs)
            step = self._steps[key] = Step(run, reads, writes, node)
        return step.writes

    def _inline(
        self, arguments: Sequence[Variable], results: Sequence[Variable], reads: Sequence[int]
    ) -> list[int]:
        return self._plan(results, dict(zip(arguments, reads, strict=True)), [])

    def _use(self, formula: Formula, reads: Sequence[int]) -> list[int]:
        """As `_inline`, but by copying the steps of a plan that the formula keeps."""
        if self._kernel is not usual_kernel:
            return self._inline(formula.arguments, formula.results, reads)
        batched = tuple([self.batched[read] for read in reads])
        if (kept := formula.plans.get(batched)) is None:
            kept = formula.plans[batched] = _planned(formula, batched)
        part, argument_slots = kept

        slots = {RANDOMNESS: RANDOMNESS, **dict(zip(argument_slots, reads, strict=True))}
        for key, slot in part._constant_slots.items():
            slots[slot] = self._constant(key, part.constants[slot])
        for run, their_reads, their_writes, node, _ in part.steps:
            own = tuple([slots[slot] for slot in their_reads])
            if (step := self._steps.get(key := _identity(node, own))) is None:
                writes = tuple([self._new_slot(part.batched[slot]) for slot in their_writes])
                step = self._steps[key] = Step(run, own, writes, node)
            slots.update(zip(their_writes, step.writes, strict=True))
        return [slots[slot] for slot in part.outputs]


def _identity(node: Apply, reads: tuple[int, ...]) -> Hashable:
    """Equal for steps that compute the same, which two random draws never do."""
    random = any(isinstance(variable.type, RandomType) for variable in node.inputs)
    return object() if random else (node.op, reads)


def _planned(formula: Formula, batched: Sequence[bool]) -> tuple[Program, list[int | None]]:
    """The formula's program, and the slot of each argument that it reads."""
    inputs = [v for v, many in zip(formula.arguments, batched, strict=True) if many]
    part = Program(inputs, formula.results, [v for v in formula.arguments if v not in inputs])
    slots = part.given | dict(zip(inputs, part.inputs, strict=True))
    return part, [slots.get(variable) for variable in formula.arguments]


def evaluate(outputs: Sequence[Variable], values: Values) -> list[np.ndarray]:
    """The outputs for one set of values. A random variable without one is drawn, seeded."""
    run = Program([], outputs, values).bind(values)
    return [np.asarray(result[0]) for result in run(draws=1, rng=np.random.default_rng(0))]
