#!/usr/bin/env python3
"""Runs TriSpike's benchmarks, and writes their figures and what they were measured with as JSON."""

import argparse
import json
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Part:
    program: str
    short: str  # The benchmarks of the short suite
    full: str = ""


HOST, DEVICE = "/(OpenMP|Serial|Threads|HPX)/", "/(Cuda|HIP|SYCL)/"
PARTS = {
    "long": Part("bench_long", r"^long/double/\w+/n:16777216|^sizes/.*n:(32|1024|32768|1048576)$"),
    "batch": Part("bench_batch", r"^batch/double/dominant/\w+/n:(72|1000)$"),
    "shapes": Part("bench_shapes", r"^shapes/double/D0.1/n"),
    "forms": Part("bench_forms", r"^(periodic|diffusion)/.*/contiguous/n:72$"),
    "steps": Part("bench_steps", r"^steps/(compact|hermite)/\w+/factorisation"),
    "team": Part("bench_team", "DiagonalPivoting/n:72"),
    "factored": Part("bench_factored", r"Poisson/\w+/n:72"),
    "wide": Part("bench_wide", r"^bands/k:2/dominant/\w+/lines:\d+/n:256|^blocks/m:5/dominant/contiguous"),
    "seeded": Part("bench_seeded", r"^seeded/0[0-3]\d/"),
    "columns": Part("bench_columns", "team_solve/.*n:72"),
    "elliptic": Part("bench_elliptic", "double"),
    "cpu": Part("bench_cpu", "^cpu_long/double/dominant/n"),
    "mpi": Part("bench_mpi", f"^strong{HOST}.*dominant/n", HOST),
    "mpi_gpu": Part("bench_mpi", f"^strong{DEVICE}.*dominant/n", DEVICE),
    "accuracy": Part("accuracy_table", ""),
}
NAME_SUFFIX = "/iterations:1/manual_time"
SKIPPED = "skipped: "
WORST_SHOWN = 20


@dataclass
class Job:
    """One run of a part's program."""

    part: str
    title: str
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    ranks: int = 1


def run(job: Job, arguments: list[str], on_line: Callable[[str], None]) -> str | None:
    """Gives the end of the output if the program fails."""
    environment = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "cores", **os.environ, **job.environment}
    lines = []
    try:
        with subprocess.Popen(
            job.command + arguments,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                lines.append(line)
                on_line(line.rstrip())
    except OSError as error:
        return str(error)
    return f"exit status {process.returncode}\n{''.join(lines[-20:])}" if process.returncode else None


def figures_of(benchmark: Json) -> Json:
    """A record of Google Benchmark's, without the fields that say nothing here."""
    name = benchmark["name"].removesuffix(NAME_SUFFIX)
    if message := benchmark.get("error_message"):
        outcome = "skipped" if message.startswith(SKIPPED) else "failed"
        return {"name": name, outcome: message.removeprefix(SKIPPED)}
    keys = list(benchmark)
    counters = {key: benchmark[key] for key in keys[keys.index("time_unit") + 1 :] if key != "label"}
    note = {"note": benchmark["label"]} if "label" in benchmark else {}
    return {"name": name, "microseconds": benchmark["real_time"], "counters": counters, **note}


def time_benchmarks(job: Job, options: argparse.Namespace) -> Json:
    listed: list[str] = []
    if failure := run(job, ["--benchmark_list_tests"], listed.append):
        return {"failed": failure}
    if job.ranks > 1 and not any("/ranks:2/" in line for line in listed):
        return {"failed": "each rank started alone: the launcher does not match the program's MPI"}
    patterns = [getattr(PARTS[job.part], options.suite), options.filter]
    names = [line.removesuffix(NAME_SUFFIX) for line in listed if line.endswith(NAME_SUFFIX)]
    names = [name for name in dict.fromkeys(names) if all(re.search(each, name) for each in patterns)]
    if not names:
        return {"skipped": "none of its benchmarks was chosen"}

    done: list[str] = []

    def show(line: str) -> None:
        name, is_result, figures = line.partition(NAME_SUFFIX)
        if is_result:
            done.append(name)
            summary = re.sub(r"^(\S+ us) \S+ us 1|ERROR OCCURRED: ", r"\1", " ".join(figures.split()))
            print(f"  {len(done)}/{len(names)} {name}  {summary}", flush=True)

    # A launcher may start the first rank on another node, which sees this folder but not our /tmp.
    with tempfile.TemporaryDirectory(dir=options.output.resolve().parent) as folder:
        file = Path(folder, "out.json")
        arguments = [f"--benchmark_filter=^({'|'.join(names)}){NAME_SUFFIX}", f"--benchmark_out={file}"]
        if options.memory:
            arguments += ["--memory", str(options.memory)]
        failure = run(job, [*arguments, "--benchmark_color=false"], show)
        try:
            written = json.loads(file.read_bytes())
        except (OSError, ValueError) as error:
            return {"failed": failure or str(error)}
    result = {"context": written["context"], "benchmarks": list(map(figures_of, written["benchmarks"]))}
    return result | ({"failed": failure} if failure else {})


def tabulate_accuracy(job: Job) -> Json:
    context: dict[str, str] = {}
    table: list[list[str]] = []

    def read(line: str) -> None:
        if line.startswith("| "):
            table.append([cell.strip() for cell in line.strip("|").split("|")])
            print(f"  {line}", flush=True)
        elif fact := re.fullmatch(r"([a-z_]+): (.*)", line):
            context[fact[1]] = fact[2]

    failure = run(job, [], read)
    return {"context": context, "table": table} | ({"failed": failure} if failure else {})


def show_worst(benchmarks: list[Json], seed: int) -> None:
    """The cases that failed, and then those that are farthest from the floor."""
    ratios = [(each["counters"]["x_floor"], each["name"]) for each in benchmarks if "counters" in each]
    print(f"Worst first, as time over the floor. To run one again: --seed {seed} --filter NAME")
    for each in benchmarks:
        if "failed" in each:
            print(f"    failed  {each['name']}  {each['failed']}")
    for ratio, name in sorted(ratios, reverse=True)[:WORST_SHOWN]:
        print(f"  {ratio:8.2f}  {name}", flush=True)


def jobs_of(part: str, options: argparse.Namespace) -> Iterator[Job]:
    program = str(options.programs.resolve() / PARTS[part].program)
    if part == "cpu":
        doubling = [1 << power for power in range((options.cores - 1).bit_length())]
        for threads in sorted({*(doubling if options.suite == "full" else [1]), options.cores}):
            yield Job(part, f"cpu, threads: {threads}", [program], {"OMP_NUM_THREADS": str(threads)})
    elif part in ("mpi", "mpi_gpu"):
        ranks = options.gpus if part == "mpi_gpu" else options.ranks or options.cores
        # Binding is the launcher's job: OpenMP would put every unbound rank on the first core.
        environment = {"OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "false"}
        command = [*options.launcher, str(ranks), program]
        yield Job(part, f"{part}, ranks: {ranks}", command, environment, ranks)
    elif part == "seeded":
        command = [program, "--seed", str(options.seed)]
        yield Job(part, f"seeded, seed: {options.seed}", command, {"OMP_NUM_THREADS": str(options.cores)})
    elif part == "accuracy":
        for case in [["65536"], ["65536", "float"]] if options.suite == "full" else [["512"]]:
            scalar = "float" if "float" in case else "double"
            yield Job(part, f"accuracy, {scalar}, rows: {case[0]}", [program, *case])
    else:
        yield Job(part, part, [program], {"OMP_NUM_THREADS": str(options.cores)})


def positive(convert: Callable[[str], float]) -> Callable[[str], float]:
    def positive_number(text: str) -> float:
        if not convert(text) > 0:
            raise ValueError(text)
        return convert(text)

    return positive_number


def whole_number(text: str) -> int:
    if not 0 <= int(text) < 2**64:
        raise ValueError(text)
    return int(text)


def physical_cores() -> int:
    """Open MPI has a slot for each core, not for each hardware thread."""
    if sys.platform == "darwin":
        return int(subprocess.check_output(["sysctl", "-n", "hw.physicalcpu"]))
    cpus = os.sched_getaffinity(0)
    files = [Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list") for cpu in cpus]
    return len({file.read_text() if file.exists() else file for file in files})


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suite", choices=["short", "full"])
    add("-o", "--output", type=Path, required=True, help="a new JSON file, which grows as each part ends")
    parts: Json = {"action": "extend", "nargs": "+", "choices": PARTS, "metavar": "PART", "default": []}
    add("--parts", **parts, help=f"of {', '.join(PARTS)} (default: all)")
    add("--without", **parts, help="parts to leave out")
    add("--filter", default="", metavar="REGEX", help="time only the benchmarks whose names hold a match")
    add("--seed", type=whole_number, default=random.getrandbits(32), help="of seeded (default: a fresh one)")
    add("--memory", type=positive(float), metavar="GB", help="what a process may use (default: all there is)")
    add("--cores", type=positive(int), default=physical_cores(), help="(default: %(default)s)")
    add("--ranks", type=positive(int), help="the most CPU ranks (default: the cores)")
    add("--gpus", type=whole_number, default=1, help="the most GPU ranks (default: 1)")
    add("--launcher", type=shlex.split, default="mpiexec -n", help="before the ranks (default: %(default)s)")
    add("--programs", type=Path, default=Path(__file__).resolve().parent, help="(default: beside this one)")
    options = parser.parse_args()

    built = [name for name, part in PARTS.items() if (options.programs / part.program).is_file()]
    if not built:
        parser.error(f"{options.programs} holds none of the benchmark programs")
    for name in options.parts:
        if name not in built:
            parser.error(f"the part {name} needs {PARTS[name].program}, which is not in {options.programs}")
    options.parts = [name for name in dict.fromkeys(options.parts or PARTS) if name not in options.without]
    if not options.parts:
        parser.error("--without leaves no part")
    if options.output.is_file() and options.output.stat().st_size:
        parser.error(f"{options.output} exists: remove it, or name another output")
    try:
        re.compile(options.filter)
        options.output.open("a").close()
    except re.error as error:
        parser.error(f"--filter is no regular expression: {error}")
    except OSError as error:
        parser.error(f"cannot write the output: {error}")
    return options


def run_job(job: Job, options: argparse.Namespace) -> Json:
    if not (options.programs / PARTS[job.part].program).is_file():
        return {"skipped": f"{PARTS[job.part].program} was not built"}
    if job.ranks == 0:
        return {"skipped": "there is no GPU to run on"}
    return tabulate_accuracy(job) if job.part == "accuracy" else time_benchmarks(job, options)


def main() -> int:
    options = parse_options()
    jobs = [job for part in options.parts for job in jobs_of(part, options)]
    runs: list[Json] = []
    start = time.monotonic()
    for number, job in enumerate(jobs, 1):
        print(f"[{number}/{len(jobs)}] {job.title} (at {time.monotonic() - start:.0f} s)", flush=True)
        result = run_job(job, options)
        for outcome in ("skipped", "failed"):
            if outcome in result:
                print(f"  {outcome}: {result[outcome]}", flush=True)
        runs.append({"part": job.part, "title": job.title, **result})
        options.output.write_text(json.dumps({"format": 1, "suite": options.suite, "runs": runs}, indent=1))
        if job.part == "seeded" and "benchmarks" in result:
            show_worst(result["benchmarks"], options.seed)
    if all("skipped" in each for each in runs):
        options.output.unlink()
        hint = " A seeded case needs the --seed that drew it." if "seeded" in options.parts else ""
        sys.exit(f"Nothing was run: no benchmark of these parts matches the suite and --filter.{hint}")
    if failed := [each["title"] for each in runs if "failed" in each]:
        print(f"Failed: {'; '.join(failed)}", file=sys.stderr)
    print(f"Wrote {options.output} after {time.monotonic() - start:.0f} s")
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit("Interrupted. The output holds the parts that had ended.")
