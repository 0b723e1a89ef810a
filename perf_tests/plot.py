#!/usr/bin/env python3
"""Plots time against n for TriSpike, its peers and the memory floor, from the benchmarks' JSON."""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt

PANELS = {
    "One system": "sizes/double/dominant",
    "Contiguous batch, 2^24 rows in all": "batch/double/dominant/contiguous",
    "Interleaved batch, 2^24 rows in all": "batch/double/dominant/interleaved",
}

Curves = dict[str, list[tuple[int, float]]]


def read_curves(files: list[Path], prefix: str) -> Curves:
    """Microseconds against n, for each solver, in the benchmarks named PREFIX/n:N."""
    curves: Curves = defaultdict(list)
    for file in files:
        for run in json.loads(file.read_bytes())["benchmarks"]:
            match = re.match(rf"{prefix}/n:(\d+)/", run["name"])
            if not match or "x_floor" not in run or run["run_type"] != "iteration":
                continue
            n, time = int(match[1]), run["real_time"]
            curves["TriSpike"].append((n, time))
            curves["memory floor"].append((n, time / run["x_floor"]))
            for counter in run:
                if counter.startswith("vs_"):
                    curves[counter.removeprefix("vs_")].append((n, time * run[counter]))
    return curves


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", nargs="+", type=Path, help="files written with --benchmark_out")
    parser.add_argument("-o", "--output", required=True, type=Path, help="an .svg, .png or .pdf file")
    arguments = parser.parse_args()
    try:
        panels = {title: read_curves(arguments.json, prefix) for title, prefix in PANELS.items()}
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot read Google Benchmark's JSON: {error}")
    panels = {title: curves for title, curves in panels.items() if curves}
    if not panels:
        parser.error("the files hold none of " + ", ".join(PANELS.values()))

    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(1, len(panels), figsize=(4.2 * len(panels), 3.8), squeeze=False)
    for axis, (title, curves) in zip(axes[0], panels.items(), strict=True):
        for name, points in curves.items():
            axis.loglog(
                *zip(*sorted(points), strict=True), "k:" if name == "memory floor" else ".-", label=name
            )
        axis.set(title=title, xlabel="rows in a system", ylabel="microseconds")
        axis.legend()
    figure.tight_layout()
    figure.savefig(arguments.output)


if __name__ == "__main__":
    main()
