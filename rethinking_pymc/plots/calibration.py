"""The figure of a simulation-based calibration."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from rethinking_pymc.plots.style import GREY, axes_or_new, plain

_MOST_NAMED = 6  # the style's colours, less the grey of the rest


def rank_gaps(gaps: pd.DataFrame, chance: float, *, ax: Axes | None = None) -> Axes:
    """A curve for each column of `gaps`, over the band that chance explains. The worst are named.

    A hump is a posterior that sits too high, and a dip one too low. Up and then down is too narrow,
    and down and then up too wide.
    """
    ax = axes_or_new(ax)
    largest = gaps.abs().max()
    named = largest.nlargest(_MOST_NAMED).index
    rank = np.append(0, gaps.index)
    ax.axhline(0, color=GREY, linewidth=0.6)
    legend = []
    for name, gap in gaps.items():
        curve = np.append(0, gap)
        if name in named:
            width = 2.2 if gap.abs().max() > chance else 1.1
            legend += ax.plot(rank, curve, linewidth=width, label=plain(name))
        else:
            ax.plot(rank, curve, color=GREY, linewidth=0.5, zorder=1.5)
    band = ax.axhspan(-chance, chance, color=GREY, alpha=0.15, linewidth=0, label="chance")

    heights = 1.1 * np.append(gaps, [-1.5 * chance, 1.5 * chance])
    ax.set(xlim=(0, 1), xlabel="rank of the truth: share of the draws below it")
    ax.set(ylim=(heights.min(), heights.max()), ylabel="excess of rounds up to that rank")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.yaxis.set_major_formatter(_percent)
    ax.legend(handles=[*legend, band], loc="center left", bbox_to_anchor=(1, 0.5))
    return ax


def _percent(share: float, position: float) -> str:
    """With decimals only where a tick has them, such as 2.5%."""
    return PercentFormatter.fix_minus(f"{round(100 * share, 6):zg}%")
