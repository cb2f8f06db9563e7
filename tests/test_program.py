"""The NumPy evaluator against PyTensor, operation by operation, batched and not."""

import numpy as np
import pytensor
import pytensor.scalar as ps
import pytensor.tensor as pt
import pytest
from pytensor.tensor.elemwise import Elemwise

from rethinking_pymc.graph import machine
from rethinking_pymc.graph.program import Program

UNCOMPILED = pytensor.compile.Mode("py", None)
CODES = np.array([2, 0, 0, 1])
TABLE = np.arange(12.0).reshape(4, 3) / 7


def spd(m):
    return m @ m.T + pt.eye(3)


def looped(v, m):
    def step(row, old, older, rate):
        return pt.tanh(old * rate + row.sum() - older), old**2

    start = [{"initial": v[:2], "taps": [-1, -2]}, None]
    path, squares = pytensor.scan(step, [m], start, [v[2]], return_updates=False)
    return path + squares


# Each takes a vector of 3 and a 3 by 3 matrix.
EXPRESSIONS = {
    "element": lambda v, m: v[0] * m[1, 2] + v[-1],
    "slices": lambda v, m: m[::-1, 1:] * v[:2],
    "lookup": lambda v, m: v[CODES] + m[CODES, CODES[::-1]] + m[:, CODES].sum(0) + m[CODES, 0],
    "split lookup": lambda v, m: (m[:, :, None] * v)[CODES, :, CODES],
    "lookup by draw": lambda v, m: m[pt.argmax(v)] + pt.constant(TABLE)[pt.argmin(v)],
    "mask": lambda v, m: v[np.array([True, False, True])],
    "set": lambda v, m: m[0, 1].set(v[0])[:, 2].inc(v)[1:].set(2 * v),
    "scatter": lambda v, m: pt.zeros(3)[CODES].inc(v[CODES]),
    "reduce": lambda v, m: m.sum(0) + m.max(1) + m.prod() + v.min() + m.mean() + v.std(),
    "logic": lambda v, m: (
        pt.switch((v > 0) & ~(m[0] > 0), v, 2) + pt.any(m > 1, axis=0) + (v > 0).sum()
    ),
    "booleans as numbers": lambda v, m: (v > 0) * 2 - (m[0] > 0) + pt.exp(v > 0) + v,
    "integers": lambda v, m: (
        v * pt.reciprocal(pt.constant(2)) + pt.constant(7) // 2 + pt.sqrt(CODES)[:3]
    ),
    "norm": lambda v, m: pt.linalg.norm(m, axis=-1, ord=2) + pt.linalg.norm(v),
    "products": lambda v, m: (
        TABLE @ v + v @ TABLE.T + (TABLE @ m) @ v + v @ v + pt.outer(v, v).sum()
    ),
    "einsum": lambda v, m: pt.einsum("i,ij,kj->k", v, m, m),
    "join": lambda v, m: pt.concatenate([v, [1.0], m.ravel(), pt.stack([v[0], 2.0])]),
    "stack": lambda v, m: pt.stack([v, pt.ones(3), m[0]], axis=1).T.reshape((9,)),
    "repeat": lambda v, m: (
        pt.repeat(v, 2) + pt.tile(v, 2) + pt.full((6,), v[0]) + pt.ones_like(v).sum()
    ),
    "running": lambda v, m: pt.cumsum(m, axis=1) + pt.cumprod(v) + pt.diff(m, axis=0).sum(),
    "order": lambda v, m: pt.sort(v) + pt.clip(v, -0.5, 0.5) + pt.maximum(v, m[0]) + pt.abs(v),
    "soft": lambda v, m: (
        pt.special.softmax(m, axis=0) + pt.logsumexp(m, axis=1) + pt.softplus(50 * v)
    ),
    "special": lambda v, m: pt.log1mexp(-(v**2)) + pt.gammaln(v**2) + pt.erfcx(v) + pt.sigmoid(v),
    "matrices": lambda v, m: (
        pt.linalg.cholesky(spd(m)) @ pt.diag(v) + pt.linalg.solve(spd(m), v) + pt.diag(m)
    ),
    "branch": lambda v, m: pt.median(v) + pytensor.ifelse(v[0] > 0, m[0], v),
    "loop": looped,
}


@pytest.mark.parametrize("name", EXPRESSIONS)
@pytest.mark.parametrize("batched", ["both", "vector", "matrix"])
def test_values_and_gradients_match_pytensor(name, batched):
    v, m, rng = pt.vector("v"), pt.matrix("m"), np.random.default_rng(0)
    result = EXPRESSIONS[name](v, m)
    outputs = [result, *pytensor.grad((result**2).sum(), [v, m], disconnected_inputs="ignore")]
    values = {v: rng.normal(size=(3, 3)), m: rng.normal(size=(3, 3, 3))}
    inputs = {"both": [v, m], "vector": [v], "matrix": [m]}[batched]
    given = {variable: x[0] for variable, x in values.items() if variable not in inputs}
    ours = Program(inputs, outputs, given).bind(given)(*(values[variable] for variable in inputs))
    theirs = pytensor.function([v, m], outputs, mode=UNCOMPILED, on_unused_input="ignore")
    for draw in range(3):
        expected = theirs(*(given.get(variable, x[draw]) for variable, x in values.items()))
        for found, right in zip(ours, expected, strict=True):
            np.testing.assert_allclose(
                found[draw], right, rtol=2e-3 if "boolean" in name else 1e-6, atol=1e-12
            )


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_the_chain_rule_matches_pytensor(name):
    v, m, rng = pt.vector("v"), pt.matrix("m"), np.random.default_rng(0)
    # Built twice, so that equal steps are merged.
    total = (EXPRESSIONS[name](v, m) * pt.sin(EXPRESSIONS[name](v, m))).sum()
    outputs = [total, *pytensor.grad(total, [v, m], disconnected_inputs="ignore")]
    values = rng.normal(size=(3, 3)), rng.normal(size=(3, 3, 3))
    ours = Program([v, m], [total], slope=True).bind({})(*values)
    theirs = Program([v, m], outputs).bind({})(*values)
    for found, right in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(found, right, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("name", machine.OPERATIONS)
def test_the_machine_matches_pytensor(name):
    op = next(op for op in vars(ps).values() if type(op).__name__ == name)
    logical = name in ("AND", "OR", "Invert")
    inputs = [
        pt.scalar(dtype="bool" if logical else "float64")
        for _ in range(op.nin if op.nin > 0 else 2)
    ]
    theirs = pytensor.function(inputs, Elemwise(op)(*inputs), mode=UNCOMPILED)
    code = np.array([[machine.OPERATIONS.index(name), 0, 1, 2]], np.uint32)
    for point in [[0.3, 2.0, 5.0], [40.0, 40.0, 1.0], [1e-3, 0.0, 7.0], [0.0, -1.5, 3.0]]:
        point = np.array(point).astype(bool if logical else float)
        if name == "Psi" and point[0] == 0:
            continue  # a pole
        ours = machine.run(code, np.zeros(4), np.array([3], np.uint32), point * 1.0)[0]
        assert ours == pytest.approx(float(theirs(*point[: len(inputs)])), rel=1e-13, nan_ok=True)
