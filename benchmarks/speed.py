"""Time what a user waits for, beside R's rethinking and plain PyMC, and print a Markdown table.

python benchmarks/speed.py [--rscript PATH] [--rounds N] [PART ...]
"""

import argparse
import logging
import os
import statistics
import warnings

# One BLAS thread for R and Python alike: on arrays this small, more only add noise.
os.environ.update(TQDM_DISABLE="1", OPENBLAS_NUM_THREADS="1")

from fit_times import fits, model_sets, start
from helper_times import helpers, others, workflow
from sampler_times import nuts
from timing import Row

PARTS = {part.__name__: part for part in (start, model_sets, fits, helpers, others, workflow, nuts)}


def median(repeats: tuple[Row, ...]) -> Row:
    columns = zip(*(row[1:] for row in repeats), strict=True)
    return Row(repeats[0].what, *(statistics.median(x) if all(x) else None for x in columns))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS)
    parser.add_argument("--rscript", help="an Rscript that has the rethinking package")
    parser.add_argument("--rounds", type=int, default=3, help="of each part but nuts (default 3)")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.getLogger("pymc").setLevel(logging.ERROR)
    print("| What | Ours | R | R / ours | PyMC | PyMC / ours |\n|---|--:|--:|--:|--:|--:|")
    for part in options.parts or PARTS:
        count = 1 if part == "nuts" else options.rounds
        rounds = [list(PARTS[part](options.rscript)) for _ in range(count)]
        for repeats in zip(*rounds, strict=True):
            print(median(repeats), flush=True)
