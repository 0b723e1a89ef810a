#!/usr/bin/env python3
"""Turns the JSON of trispike-bench into tables and plots against the peers and the memory floor."""

import argparse
import importlib.util
import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Curves = dict[str, dict[int, float]]

TUNING = ("tuning", "tuning_float", "tuning_double", "tuning_complex_float", "tuning_complex_double")
# Files that agree in these are one machine's, so a suite may be run in pieces.
IDENTITY = ("device", "cpu", "commit", "compiler", "flags", "kokkos", *TUNING)
FACTS = (*IDENTITY, "trispike", "execution_space", "memory_gb", "cuda", "cuda_driver", "cusparse", "date")
FLOOR = "memory floor"


@dataclass
class Timing:
    name: str
    threads: int
    microseconds: float
    counters: dict[str, float]

    def __post_init__(self) -> None:
        ratios = {name: value for name, value in self.counters.items() if name.startswith(("x_", "vs_"))}
        for name, value in {"microseconds": self.microseconds, **ratios}.items():
            if not 0 < value < math.inf:
                raise ValueError(f"{self.name} has {name} = {value}")

    def solvers(self) -> dict[str, float]:
        """Microseconds for ours, the floor and each peer."""
        times = {"TriSpike": self.microseconds}
        for counter, ratio in self.counters.items():
            if counter in ("x_floor", "x_copy"):
                times[FLOOR] = self.microseconds / ratio
            elif counter.startswith("vs_"):
                times[counter.removeprefix("vs_")] = self.microseconds * ratio
        return times


@dataclass
class Machine:
    facts: dict[str, str]
    sections: list[str] = field(default_factory=list)
    timings: dict[str, list[Timing]] = field(default_factory=lambda: defaultdict(list))  # By part

    def label(self) -> str:
        return f"{self.facts.get('device', 'unknown device')}, commit {self.facts.get('commit', 'unknown')}"


def escaped(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&#!~$]|\b_|_\b)", r"\\\1", " ".join(text.split()))


def table(header: Iterable[str], *rows: Iterable[str]) -> str:
    lines = ["| " + " | ".join(map(escaped, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(list(header)), *lines[1:]])


def rounded(number: float | None) -> str:
    return "" if number is None else f"{number:.0f}" if abs(number) >= 100 else f"{number:.3g}"


def section_of(run: Json) -> str:
    blocks = [f"### {escaped(run['title'])}"]
    blocks += [f"{word.title()}: {escaped(run[word])}" for word in ("skipped", "failed") if word in run]
    if run.get("table"):
        blocks += ["Backward errors in eps.", table(*run["table"])]
    if benchmarks := run.get("benchmarks"):
        counters = sorted({counter for each in benchmarks for counter in each.get("counters", {})})
        rows = []
        for each in benchmarks:
            numbers = [each.get("microseconds"), *map(each.get("counters", {}).get, counters)]
            notes = [f"{word}: {each[word]}" for word in ("skipped", "failed") if word in each]
            rows.append([each["name"], *map(rounded, numbers), each.get("note", "".join(notes))])
        blocks.append(table(["benchmark", "us", *counters, "note"], *rows))
    return "\n\n".join(blocks)


def add_file(machines: dict[tuple[str, ...], Machine], file: Path) -> None:
    written = json.loads(file.read_bytes())
    if not isinstance(written, dict) or written.get("format") != 1:
        raise ValueError('it lacks "format": 1')
    context: Json = next((run["context"] for run in written["runs"] if run.get("context")), {})
    facts = {key: str(context[key]) for key in FACTS if key in context}
    machine = machines.setdefault(tuple(facts.get(key, "") for key in IDENTITY), Machine(facts))
    for run in written["runs"]:
        machine.sections.append(section_of(run))
        for each in run.get("benchmarks", ()):
            if "microseconds" in each:
                threads = int(run["context"]["host_threads"])
                timing = Timing(each["name"], threads, each["microseconds"], each["counters"])
                machine.timings[run["part"]].append(timing)


def curves(timings: list[Timing], pattern: str) -> Curves:
    """Each solver's times against the number that the pattern captures or, if none, the threads."""
    result: Curves = defaultdict(dict)
    for timing in timings:
        if match := re.fullmatch(pattern, timing.name):
            for solver, time in timing.solvers().items():
                result[solver][int(match[1]) if match.groups() else timing.threads] = time
    return result


@dataclass(frozen=True)
class Panel:
    title: str
    part: str
    pattern: str
    axis: str = "rows in a system"


CURVE_FIGURES = {
    "times": [
        Panel("One system", "long", r"sizes/double/dominant/n:(\d+)"),
        Panel("Contiguous batch, 2^24 rows in all", "batch", r"batch/double/dominant/contiguous/n:(\d+)"),
        Panel("Interleaved batch, 2^24 rows in all", "batch", r"batch/double/dominant/interleaved/n:(\d+)"),
    ],
    "scaling": [
        Panel("One long system", "cpu", r"cpu_long/double/dominant/n:\d+", "threads"),
        Panel("One system of 2^23 rows", "mpi", r"strong/\w+/ranks:(\d+)/dominant/n:\d+", "CPU ranks"),
        Panel("2^20 rows a rank", "mpi", r"weak/\w+/ranks:(\d+)/dominant/n:\d+", "CPU ranks"),
        Panel("One system of 2^24 rows", "mpi_gpu", r"strong/\w+/ranks:(\d+)/dominant/n:\d+", "GPUs"),
        Panel("2^21 rows a rank", "mpi_gpu", r"weak/\w+/ranks:(\d+)/dominant/n:\d+", "GPUs"),
    ],
}


def plot_curves(new_figure: Callable[..., Any], panels: list[tuple[Panel, Curves]]) -> Any:  # noqa: ANN401
    figure = new_figure(figsize=(4.2 * len(panels), 3.8))
    for axis, (panel, lines) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        for solver, points in lines.items():
            style = "k.:" if solver == FLOOR else ".-"
            axis.loglog(*zip(*sorted(points.items()), strict=True), style, label=solver)
        axis.set_xscale("log", base=2)
        axis.set(title=panel.title, xlabel=panel.axis, ylabel="microseconds")
        axis.legend()
    return figure


def decay_curves(timings: list[Timing]) -> dict[str, Curves]:
    """For each layout and diffusion matrix, our time over the floor against the rows in a system."""
    result: dict[str, Curves] = defaultdict(lambda: defaultdict(dict))
    for timing in timings:
        if match := re.fullmatch(r"decay/double/D([\d.]+)/(\w+)/n:(\d+)", timing.name):
            result[match[2]][f"D({match[1]})"][int(match[3])] = timing.counters["x_floor"]
    return result


def plot_decay(new_figure: Callable[..., Any], layouts: dict[str, Curves]) -> Any:  # noqa: ANN401
    figure = new_figure(figsize=(4.2 * len(layouts), 3.8))
    axes = figure.subplots(1, len(layouts), squeeze=False, sharey=True)[0]
    for axis, (layout, lines) in zip(axes, layouts.items(), strict=True):
        for matrix, points in lines.items():
            axis.semilogx(*zip(*sorted(points.items()), strict=True), ".-", label=matrix)
        axis.axhline(1, color="black", linestyle=":", label=FLOOR)
        axis.set(title=layout.title(), xlabel="rows in a system", ylabel="time over the floor")
        axis.legend()
    return figure


def plot_ratios(new_figure: Callable[..., Any], timings: list[Timing]) -> Any:  # noqa: ANN401
    """A row for each benchmark, with every other solver's time over ours."""
    figure = new_figure(figsize=(10, 1.8 + 0.19 * len(timings)))
    axis = figure.subplots()
    points = defaultdict(list)
    for row, timing in enumerate(timings):
        for solver, time in timing.solvers().items():
            points[solver].append((time / timing.microseconds, row))
    del points["TriSpike"]
    axis.axvline(1, color="gray", label="TriSpike")
    for solver, ratios in points.items():
        axis.plot(*zip(*ratios, strict=True), "k|" if solver == FLOOR else "o", label=solver)
    threads_vary = len({timing.threads for timing in timings}) > 1
    names = [each.name + (f", threads: {each.threads}" if threads_vary else "") for each in timings]
    axis.set_yticks(range(len(timings)), names, fontsize=8)
    axis.set(xscale="log", xlabel="time over TriSpike's", ylim=(len(timings) - 0.5, -0.5))
    axis.grid(alpha=0.3)
    axis.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def figures_of(machine: Machine) -> Iterator[tuple[str, Any]]:
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    rcParams.update({"svg.fonttype": "none", "figure.constrained_layout.use": True})
    for name, panels in CURVE_FIGURES.items():
        found = [(panel, curves(machine.timings.get(panel.part, []), panel.pattern)) for panel in panels]
        if found := [(panel, lines) for panel, lines in found if len(lines.get("TriSpike", ())) > 1]:
            yield name, plot_curves(Figure, found)
    if layouts := decay_curves(machine.timings.get("shapes", [])):
        yield "decay", plot_decay(Figure, layouts)
    for part, timings in machine.timings.items():
        yield re.sub(r"\W", "_", part), plot_ratios(Figure, timings)


def write_report(machines: list[Machine], folder: Path, plots: str) -> None:
    blocks = [
        "# TriSpike's benchmarks",
        "x_NAME is our time over that one's; vs_NAME is that peer's over ours.",
    ]
    if len(machines) > 1:
        blocks += ["## Microseconds on each machine", comparison(machines)]
    for number, machine in enumerate(machines, 1):
        blocks += [f"## {number}. {escaped(machine.label())}", table(["", ""], *machine.facts.items())]
        for name, figure in figures_of(machine) if plots != "none" else ():
            file = f"{name}-{number}.{plots}" if len(machines) > 1 else f"{name}.{plots}"
            figure.suptitle(machine.label(), fontsize=9, parse_math=False)
            figure.savefig(folder / file)
            blocks.append(f"![{name}]({file})")
        blocks += machine.sections
    (folder / "report.md").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")


def comparison(machines: list[Machine]) -> str:
    rows: dict[tuple[str, str], list[str]] = defaultdict(lambda: [""] * len(machines))
    for column, machine in enumerate(machines):
        for part, timings in machine.timings.items():
            for timing in timings:
                title = f"cpu, threads: {timing.threads}" if part == "cpu" else part
                rows[title, timing.name][column] = rounded(timing.microseconds)
    labels = [f"{number}. {machine.label()}" for number, machine in enumerate(machines, 1)]
    return table(["part", "benchmark", *labels], *([*key, *times] for key, times in rows.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", nargs="+", type=Path, help="files written by trispike-bench")
    parser.add_argument("-o", "--output", required=True, type=Path, help="a folder for report.md and plots")
    parser.add_argument("--plots", choices=["svg", "png", "none"], default="svg", help="(default: svg)")
    options = parser.parse_args()
    if options.plots != "none" and not importlib.util.find_spec("matplotlib"):
        parser.error("plots need matplotlib: install it, or pass --plots none")
    machines: dict[tuple[str, ...], Machine] = {}
    for file in options.json:
        try:
            add_file(machines, file)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            parser.error(f"cannot read {file} as trispike-bench's output: {type(error).__name__}: {error}")
    try:
        options.output.mkdir(parents=True, exist_ok=True)
        write_report(list(machines.values()), options.output, options.plots)
    except OSError as error:
        parser.error(f"cannot write the report: {error}")
    print(f"Wrote {options.output / 'report.md'}")


if __name__ == "__main__":
    main()
