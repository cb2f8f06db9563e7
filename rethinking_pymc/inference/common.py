"""What every engine does before and while it runs."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pymc as pm
from tqdm import tqdm

from rethinking_pymc import graph
from rethinking_pymc.errors import listing
from rethinking_pymc.limits import require_count, require_room

DRAWS = 4000
_MOST_REDRAWS = 1000


def checked_density(model: pm.Model | None, draws: int) -> graph.Density:
    snapshot = graph.Snapshot(model)
    graph.check_data(snapshot)
    graph.check_graph(snapshot)
    require_room(draws, snapshot.size, "parameters")
    return graph.Density(snapshot)


@contextmanager
def collector_paused() -> Iterator[None]:
    """A graph is thousands of objects, and a full collection takes longer than a small fit."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def require_continuous(density: graph.Density, engine: str) -> None:
    if density.discrete:
        raise ValueError(
            f"{engine} needs continuous parameters, but {listing(density.discrete)} is discrete. "
            "Use grid or nuts, or sum it out with pm.Mixture."
        )


def draws_per_chain(draws: int, chains: int, tune: int) -> int:
    require_count(chains, "chains")
    require_count(tune, "tune", least=0)
    require_count(draws, f"draws, which are shared among {chains} chain(s),", least=4 * chains)
    return -(-draws // chains)


def progress(total: int | None, what: str, **options: Any) -> tqdm:
    """A bar that appears only if the wait passes two seconds, and leaves nothing behind."""
    return tqdm(total=total, desc=what, delay=2, leave=False, **options)


def redraw_outside_support(
    density: graph.Density, draw: Callable[[int], np.ndarray], count: int
) -> tuple[np.ndarray, float]:
    """`count` points that the priors allow, and the share of tries that they did not."""
    kept, found = [], 0
    for tries in range(1, _MOST_REDRAWS + 1):
        points = draw(count)
        kept.append(points[density.in_support(points)])
        found += len(kept[-1])
        if found >= count:
            return np.concatenate(kept)[:count], 1 - found / (tries * count)
        if tries * count > 20 * _MOST_REDRAWS and found * _MOST_REDRAWS < tries * count:
            break
    raise ValueError(
        "hardly any draw meets the bounds or the ordering that the model puts on its parameters. "
        "Use nuts, which samples within them."
    )
