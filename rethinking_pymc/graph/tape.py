"""Record a small model's density and gradient as scalar operations, to sample with no compiling.

The model's usual program runs once on arrays of `_Cell`, which note what is done to them. Indexing,
reshaping and all that the data alone decide leave no trace; only the arithmetic does.
"""

import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pytensor.scalar as ps
from pymc.logprob.utils import CheckParameterValue
from pytensor.graph.basic import Apply
from pytensor.tensor.elemwise import CAReduce, Elemwise

from rethinking_pymc.graph import kernels, machine
from rethinking_pymc.graph.density import Density
from rethinking_pymc.graph.program import usual_kernel
from rethinking_pymc.graph.small_matrices import in_plain_arithmetic
from rethinking_pymc.graph.snapshot import flatten, unflatten

# Past this many operations, compiling the model pays for itself within one run.
_LONGEST = 40_000
_CODES = {name: code for code, name in enumerate(machine.OPERATIONS)}


class _UnrecordableError(TypeError):
    pass


class _Cell:
    """A number that depends on the parameters."""

    __slots__ = ("index", "tape")

    def __init__(self, tape: "_Recorder", index: int) -> None:
        self.tape, self.index = tape, index

    # NumPy calls these in matrix products, running sums and scattered additions.
    def __add__(self, other: Any) -> Any:
        return self.tape.emit(machine.ADD, self, other)

    def __mul__(self, other: Any) -> Any:
        return self.tape.emit(machine.MUL, self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> Any:
        return self.tape.emit(machine.SUB, self, other)

    def __rsub__(self, other: Any) -> Any:
        return self.tape.emit(machine.SUB, other, self)

    def __truediv__(self, other: Any) -> Any:
        return self.tape.emit(machine.DIV, self, other)

    def __rtruediv__(self, other: Any) -> Any:
        return self.tape.emit(machine.DIV, other, self)

    def __pow__(self, other: Any) -> Any:
        return self.tape.emit(machine.POW, self, other)

    def __bool__(self) -> bool:
        raise _UnrecordableError("a branch on a parameter")


class _Recorder:
    def __init__(self, size: int) -> None:
        self.point = [_Cell(self, index) for index in range(size)]
        self.lines: dict[tuple[Any, ...], _Cell] = {}  # a repeated operation is recorded once

    def emit(self, code: int, *operands: Any) -> Any:
        operands = tuple(x if type(x) is _Cell else float(x) for x in operands)
        if (short := _shortcut(code, *operands)) is not None:
            return short
        if (cell := self.lines.get(line := (code, *operands))) is None:
            if len(self.lines) > 2 * _LONGEST:
                raise _UnrecordableError("too long")
            cell = self.lines[line] = _Cell(self, len(self.point) + len(self.lines))
        return cell

    def function(self, op: Any, arity: int, known: Callable[..., Any]) -> np.ufunc:
        """The scalar operation as a ufunc on cells; `known` computes it where there are none."""
        code = _CODES.get(type(op).__name__)
        kind = np.bool_ if isinstance(op, ps.AND | ps.OR | ps.Invert) else np.float64

        def apply(*operands: Any) -> Any:
            if _Cell not in map(type, operands):
                return known(*map(kind, operands))
            if code is None:
                raise _UnrecordableError(op)
            return self.emit(code, *operands)

        return np.frompyfunc(apply, arity, 1)

    def kernel(self, node: Apply, batched: Sequence[bool], plan: Any) -> kernels.Kernel:
        op, usual = node.op, usual_kernel(node, batched, plan)
        if not any(b and not kernels.reads_only_shape(node, i) for i, b in enumerate(batched)):
            return usual
        scalar: Any = getattr(op, "scalar_op", None)
        if isinstance(op, CheckParameterValue):
            return self._check(node.outputs[0].ndim)
        if isinstance(scalar, ps.Cast) and _keeps_values(node):
            return np.asarray
        if isinstance(op, CAReduce):
            return self._reduce(scalar, range(node.inputs[0].ndim) if op.axis is None else op.axis)
        if isinstance(op, Elemwise) and not isinstance(scalar, ps.Second | ps.Identity):
            if isinstance(scalar, ps.Add | ps.Mul):
                pair = self.function(scalar, 2, usual)
                return lambda *values: functools.reduce(pair, values)
            return self.function(scalar, len(node.inputs), usual)
        usual = in_plain_arithmetic(getattr(op, "core_op", op)) or usual
        # The rest only move values about, and need arrays that can hold cells.
        floats = ["float" in getattr(variable.type, "dtype", "") for variable in node.inputs]
        return lambda *values: usual(
            *(np.asarray(x, object) if f else x for x, f in zip(values, floats, strict=True))
        )

    def _check(self, ndim: int) -> kernels.Kernel:
        switch = self.function(ps.switch, 3, lambda valid, x, y: x if valid else y)

        def run(value: Any, *rules: Any) -> Any:
            for rule in rules:
                value = switch(np.asarray(rule)[..., *[None] * ndim], value, -np.inf)
            return value

        return run

    def _reduce(self, op: Any, axes: Sequence[int]) -> kernels.Kernel:
        fold = self.function(op, 2, getattr(np, op.nfunc_spec[0]))
        initial = (
            None
            if isinstance(op, ps.Maximum | ps.Minimum)
            else float(isinstance(op, ps.AND | ps.Mul))
        )

        def run(values: np.ndarray) -> np.ndarray:
            for axis in sorted(axes, reverse=True):  # NumPy folds objects along one axis at a time
                values = fold.reduce(values, 1 + axis, initial=initial)
            return values

        return run


def _keeps_values(cast: Apply) -> bool:
    return cast.outputs[0].dtype.startswith("float") or cast.inputs[0].dtype == "bool"


def _shortcut(code: int, x: Any, y: Any = None, z: Any = None) -> Any:
    """The result where a known operand settles it, as the many ones and zeros of a gradient do."""
    if code == machine.SWITCH and type(x) is float:
        return y if x else z
    if code in (machine.MUL, machine.AND):
        return 0.0 if x == 0 or y == 0 else y if x == 1 else x if y == 1 else None
    if code in (machine.ADD, machine.OR):
        return y if x == 0 else x if y == 0 else None
    if code == machine.DIV:
        return x if x == 0 or y == 1 else None
    if code == machine.POW:
        return (
            x if y == 1 else x * x if y == 2 else x.tape.emit(machine.SQRT, x) if y == 0.5 else None
        )
    if code == machine.SUB and y == 0:
        return x
    return None


class Tape:
    """The sampling density and its gradient at a free point."""

    def __init__(self, recorder: _Recorder, outputs: Sequence[Any]) -> None:
        needed, lines = set(outputs), {}
        for line, cell in reversed(recorder.lines.items()):
            if cell in needed:
                lines[cell] = line
                needed.update(line[1:])
        constants = [x for x in needed if type(x) is not _Cell]
        order = list(reversed(lines))
        place = {x: i for i, x in enumerate([*recorder.point, *constants, *order])}
        rows = [[lines[c][0], *(place[x] for x in lines[c][1:]), 0, 0][:4] for c in order]
        self.code = np.array(rows, np.uint32).reshape(-1, 4)
        self._outputs = np.array([place[x] for x in outputs], np.uint32)
        self._cells = np.zeros(len(place))
        self._cells[len(recorder.point) :][: len(constants)] = constants

    def function(self) -> Callable[[np.ndarray], tuple[float, np.ndarray]]:
        """A function with working memory of its own, for one chain."""
        # Python builds and frees its state for a foreign thread, such as nutpie's, on every call,
        # which costs more than a short tape. Holding on to that state once ends this.
        ctypes.pythonapi.PyGILState_Ensure()
        return functools.partial(machine.run, self.code, self._cells.copy(), self._outputs)


def record(density: Density, probe: np.ndarray) -> Tape | None:
    """The model's tape; None if it is too long, or needs an operation that the machine lacks."""
    if max(probe.size, *map(np.size, density.pooled.data.values()), 0) > _LONGEST / 10:
        return None
    equations, recorder = density.snapshot.equations, _Recorder(probe.size)
    plan = functools.partial(equations.program, [equations.free_density], free=True, slope=True)
    point = unflatten(np.array([recorder.point], dtype=object), density.free_shapes)
    try:
        cells = flatten(plan(kernel=recorder.kernel).bind(density.pooled.data)(*point))[0]
    except (TypeError, ValueError, IndexError):  # NumPy and SciPy refuse cells with any of these
        return None
    tape = Tape(recorder, [x if type(x) is _Cell else float(x) for x in cells])

    # The same graph in NumPy is the judge of the recording.
    exact = plan().bind(density.pooled.data)
    expected = flatten(exact(*unflatten(probe[None], density.free_shapes)))[0]
    found = np.hstack(tape.function()(probe))
    slack = 1e-10 * np.abs(expected).max()
    agree = np.isfinite(slack) and np.allclose(found, expected, rtol=1e-8, atol=slack)
    return tape if agree and len(tape.code) <= _LONGEST else None
