"""All work on PyTensor graphs. The rest of the package comes in through these names only."""

from rethinking_pymc.graph.checks import check_data, check_graph
from rethinking_pymc.graph.density import Density
from rethinking_pymc.graph.editing import (
    model_holding,
    rebuilt_if_rigid,
    swap_priors,
)
from rethinking_pymc.graph.forward import (
    Scenario,
    childless,
    deterministics,
    stored_deterministics,
)
from rethinking_pymc.graph.groups import (
    group_axis,
    needs_whole_numbers,
    varying_effects,
    with_extra_groups,
)
from rethinking_pymc.graph.likelihood import Pointwise
from rethinking_pymc.graph.rows import require_free_rows
from rethinking_pymc.graph.sampling import for_nutpie, prior_draws
from rethinking_pymc.graph.snapshot import (
    Draws,
    Snapshot,
    Variable,
    element_names,
    flatten,
    same_axis,
    storable,
    unflatten,
)

__all__ = [
    "Density",
    "Draws",
    "Pointwise",
    "Scenario",
    "Snapshot",
    "Variable",
    "check_data",
    "check_graph",
    "childless",
    "deterministics",
    "element_names",
    "flatten",
    "for_nutpie",
    "group_axis",
    "model_holding",
    "needs_whole_numbers",
    "prior_draws",
    "rebuilt_if_rigid",
    "require_free_rows",
    "same_axis",
    "storable",
    "stored_deterministics",
    "swap_priors",
    "unflatten",
    "varying_effects",
    "with_extra_groups",
]
