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
from statistics import median
from typing import Any

Json = dict[str, Any]
Curves = dict[str, dict[int, list[float]]]  # A point has a value for each time that it was measured.

TUNING = ("tuning", "tuning_float", "tuning_double", "tuning_complex_float", "tuning_complex_double")
VERSIONS = ("trispike", "commit", "compiler", "flags", "kokkos", "cuda", "cuda_driver", "cusparse", "hip")
# Files that agree in these and in their threads are one machine's, so a suite may be run in pieces.
IDENTITY = ("device", "cpu", "execution_space", *VERSIONS, *TUNING)
FACTS = (*IDENTITY, "memory_gb", "date")
THREADS = "host_threads"
# The threads of these parts do not follow --cores, and so do not tell machines apart.
OWN_THREADS = ("cpu", "mpi", "mpi_gpu", "accuracy")
FLOOR = "memory floor"
WORST_PLOTTED = 40


@dataclass
class Timing:
    name: str
    threads: int
    microseconds: float
    counters: dict[str, float]

    def __post_init__(self) -> None:
        ratios = {name: value for name, value in self.counters.items() if name.startswith(("x_", "vs_"))}
        for name, value in {"microseconds": self.microseconds, **ratios}.items():
            # A logarithmic axis needs a positive number, and room for its ticks.
            if not 1e-30 < value < 1e30:
                raise ValueError(f"{self.name} has {name} = {value}")

    def over_floor(self) -> float | None:
        return self.counters.get("x_floor", self.counters.get("x_copy"))

    def solvers(self) -> dict[str, float]:
        """Microseconds for ours, the floor and each peer."""
        times = {"TriSpike": self.microseconds}
        for counter, ratio in self.counters.items():
            if counter.startswith("vs_"):
                times.setdefault(counter.removeprefix("vs_"), self.microseconds * ratio)
        if over_floor := self.over_floor():
            times[FLOOR] = self.microseconds / over_floor
        return times


@dataclass
class Machine:
    facts: dict[str, str]
    sections: list[str] = field(default_factory=list)
    timings: dict[str, list[Timing]] = field(default_factory=lambda: defaultdict(list))  # By part

    def label(self) -> str:
        label = f"{self.facts.get('device', 'unknown device')}, commit {self.facts.get('commit', 'unknown')}"
        return label + (f", threads: {self.facts[THREADS]}" if THREADS in self.facts else "")

    def agrees_with(self, facts: dict[str, str]) -> bool:
        if THREADS in facts and THREADS in self.facts and facts[THREADS] != self.facts[THREADS]:
            return False
        return all(facts.get(key, "") == self.facts.get(key, "") for key in IDENTITY)


def printable(text: str) -> str:
    """One line, without the characters that SVG or UTF-8 cannot hold."""
    return re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", "?", " ".join(text.split()))


def escaped(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&#!~$]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", printable(text))


def table(header: Iterable[str], *rows: Iterable[str]) -> str:
    lines = ["| " + " | ".join(map(escaped, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(list(header)), *lines[1:]])


def rounded(number: float | None) -> str:
    return "" if number is None else f"{number:.0f}" if abs(number) >= 100 else f"{number:.3g}"


def badness(benchmark: Json) -> float:
    """A failure is worse than any time over the floor."""
    return math.inf if "failed" in benchmark else benchmark.get("counters", {}).get("x_floor", 0)


def seeded_summary(benchmarks: list[Json]) -> str:
    """The ratios to the floor for each interface, with bands and blocks apart."""
    groups = defaultdict(list)
    for each in benchmarks:
        match = re.match(r"seeded/\d+/\w+/(\w+)/[^/]+/[^/]+/(\w*bands|blocks)?", each["name"])
        if match and 0 < badness(each) < math.inf:
            groups[match[1], (match[2] or "tridiagonal").removeprefix("lapack_")].append(badness(each))
    rows = [
        [*group, str(len(ratios)), rounded(max(ratios)), rounded(median(ratios))]
        for group, ratios in sorted(groups.items(), key=lambda item: -max(item[1]))
    ]
    return table(["interface", "matrix", "cases", "worst x_floor", "median x_floor"], *rows)


def section_of(run: Json) -> str:
    blocks = [f"### {escaped(run['title'])}"]
    blocks += [f"{word.title()}: {escaped(run[word])}" for word in ("skipped", "failed") if word in run]
    if run.get("table"):
        blocks += ["Backward errors in eps.", table(*run["table"])]
    if benchmarks := run.get("benchmarks"):
        if run["part"] == "seeded":
            benchmarks = sorted(benchmarks, key=badness, reverse=True)
            blocks += ["The worst come first.", seeded_summary(benchmarks)]
        counters = sorted({counter for each in benchmarks for counter in each.get("counters", {})})
        rows = []
        for each in benchmarks:
            numbers = [each.get("microseconds"), *map(each.get("counters", {}).get, counters)]
            notes = [f"{word}: {each[word]}" for word in ("skipped", "failed") if word in each]
            rows.append([each["name"], *map(rounded, numbers), each.get("note", "".join(notes))])
        blocks.append(table(["benchmark", "us", *counters, "note"], *rows))
    return "\n\n".join(blocks)


def add_file(machines: list[Machine], file: Path) -> None:
    written = json.loads(file.read_bytes())
    if not isinstance(written, dict) or written.get("format") != 1:
        raise ValueError('it lacks "format": 1')
    context: Json = next((run["context"] for run in written["runs"] if run.get("context")), {})
    facts = {key: str(context[key]) for key in FACTS if key in context}
    for run in written["runs"]:
        if run["part"] not in OWN_THREADS and THREADS in run.get("context", {}):
            facts.setdefault(THREADS, str(run["context"][THREADS]))
    machine = next((each for each in machines if each.agrees_with(facts)), None)
    if machine is None:
        machines.append(machine := Machine(facts))
    machine.facts = facts | machine.facts
    for run in written["runs"]:
        machine.sections.append(section_of(run))
        for each in run.get("benchmarks", ()):
            if "microseconds" in each:
                threads = int(run.get("context", {}).get(THREADS, 1))
                timing = Timing(each["name"], threads, each["microseconds"], each.get("counters", {}))
                machine.timings[printable(run["part"])].append(timing)


def curves(timings: list[Timing], pattern: str) -> Curves:
    """Each solver's times against the number that the pattern captures or, if none, the threads."""
    result: Curves = defaultdict(lambda: defaultdict(list))
    for timing in timings:
        if match := re.fullmatch(pattern, timing.name):
            position = int(match[1]) if match.groups() else timing.threads
            for solver, time in timing.solvers().items() if is_plottable(position) else ():
                result[solver][position].append(time)
    return result


def is_plottable(count: int) -> bool:
    return 0 < count < 2**64


def coordinates(points: dict[int, list[float]]) -> tuple[list[float], list[float]]:
    return [float(each) for each in sorted(points)], [median(points[each]) for each in sorted(points)]


def add_legend(axis: Any, **placement: Any) -> None:  # noqa: ANN401
    """Matplotlib would typeset a label that has dollars, and drop one that starts with an underscore."""
    legend = axis.legend(axis.lines, ["label"] * len(axis.lines), **placement)
    for text, line in zip(legend.get_texts(), axis.lines, strict=True):
        text.set(text=printable(line.get_label()), parse_math=False)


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
            axis.loglog(*coordinates(points), style, label=solver)
        axis.set_xscale("log", base=2)
        axis.set(title=panel.title, xlabel=panel.axis, ylabel="microseconds")
        add_legend(axis)
    return figure


def decay_curves(timings: list[Timing]) -> dict[str, Curves]:
    """For each layout and diffusion matrix, our time over the floor against the rows in a system."""
    result: dict[str, Curves] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for timing in timings:
        match = re.fullmatch(r"decay/double/D([\d.]+)/(\w+)/n:(\d+)", timing.name)
        if match and is_plottable(int(match[3])) and (ratio := timing.over_floor()):
            result[match[2]][f"D({match[1]})"][int(match[3])].append(ratio)
    return result


def plot_decay(new_figure: Callable[..., Any], layouts: dict[str, Curves]) -> Any:  # noqa: ANN401
    figure = new_figure(figsize=(4.2 * len(layouts), 3.8))
    axes = figure.subplots(1, len(layouts), squeeze=False, sharey=True)[0]
    for axis, (layout, lines) in zip(axes, layouts.items(), strict=True):
        for matrix, points in lines.items():
            axis.semilogx(*coordinates(points), ".-", label=matrix)
        axis.axhline(1, color="black", linestyle=":", label=FLOOR)
        axis.set(title=layout.title(), xlabel="rows in a system", ylabel="time over the floor")
        add_legend(axis)
    return figure


def plot_ratios(new_figure: Callable[..., Any], timings: list[Timing]) -> Any:  # noqa: ANN401
    """A row for each benchmark, with every other solver's time over ours."""
    width = 10 + 0.06 * max(0, min(200, max(len(timing.name) for timing in timings)) - 60)
    figure = new_figure(figsize=(width, 1.8 + 0.19 * len(timings)))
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
    axis.set_yticks(range(len(timings)), list(map(printable, names)), fontsize=8, parse_math=False)
    axis.set(xscale="log", xlabel="time over TriSpike's", ylim=(len(timings) - 0.5, -0.5))
    axis.grid(alpha=0.3)
    add_legend(axis, loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def figures_of(machine: Machine) -> Iterator[tuple[str, Any]]:
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    # Under a user's text.usetex, TeX would read the benchmarks' names.
    rcParams.update({"svg.fonttype": "none", "figure.constrained_layout.use": True, "text.usetex": False})
    for name, panels in CURVE_FIGURES.items():
        found = [(panel, curves(machine.timings.get(panel.part, []), panel.pattern)) for panel in panels]
        if found := [(panel, lines) for panel, lines in found if len(lines.get("TriSpike", ())) > 1]:
            yield name, plot_curves(Figure, found)
    if layouts := decay_curves(machine.timings.get("shapes", [])):
        yield "decay", plot_decay(Figure, layouts)
    for part, timings in machine.timings.items():
        if part == "seeded":
            timings = sorted(timings, key=lambda timing: -(timing.over_floor() or 0))[:WORST_PLOTTED]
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
            figure.suptitle(printable(machine.label()), fontsize=9, parse_math=False)
            figure.savefig(folder / file)
            blocks.append(f"![{name}]({file})")
        blocks += machine.sections
    (folder / "report.md").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")


def comparison(machines: list[Machine]) -> str:
    """A benchmark that one machine ran more than once has all of its times."""
    rows: dict[tuple[str, str], list[list[str]]] = defaultdict(lambda: [[] for _ in machines])
    for column, machine in enumerate(machines):
        for part, timings in machine.timings.items():
            for timing in timings:
                title = f"cpu, threads: {timing.threads}" if part == "cpu" else part
                rows[title, timing.name][column].append(rounded(timing.microseconds))
    labels = [f"{number}. {machine.label()}" for number, machine in enumerate(machines, 1)]
    lines = ([*key, *map(", ".join, times)] for key, times in rows.items())
    return table(["part", "benchmark", *labels], *lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", nargs="+", type=Path, help="files written by trispike-bench")
    parser.add_argument("-o", "--output", required=True, type=Path, help="a folder for report.md and plots")
    parser.add_argument("--plots", choices=["svg", "png", "none"], default="svg", help="(default: svg)")
    options = parser.parse_args()
    if options.plots != "none" and not importlib.util.find_spec("matplotlib"):
        parser.error("plots need matplotlib: install it, or pass --plots none")
    machines: list[Machine] = []
    for file in options.json:
        try:
            add_file(machines, file)
        except (OSError, ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
            parser.error(f"cannot read {file} as trispike-bench's output: {type(error).__name__}: {error}")
    try:
        options.output.mkdir(parents=True, exist_ok=True)
        write_report(machines, options.output, options.plots)
    except OSError as error:
        parser.error(f"cannot write the report: {error}")
    print(f"Wrote {options.output / 'report.md'}")


if __name__ == "__main__":
    main()
