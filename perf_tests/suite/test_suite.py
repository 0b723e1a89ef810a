"""Runs trispike-bench and trispike-report, from PATH, on the smallest benchmarks; and suite.slurm.

It needs matplotlib, and programs that were built with unit_tests/compatibility/0.1/tuning.hpp.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

SMALL = ("--parts", "long", "--filter", "^sizes/.*n:(32|1024)$")
Json = dict[str, Any]


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a user's ")))
        self.environment = dict(os.environ)

    def run_command(self, *command: str, status: int = 0) -> str:
        ended = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        self.assertEqual(ended.returncode, status, ended.stdout + ended.stderr)
        return ended.stdout + ended.stderr

    def bench(self, *arguments: str, status: int = 0) -> str:
        return self.run_command("trispike-bench", "short", "-o", "out.json", *arguments, status=status)

    def runs(self, file: str = "out.json") -> list[Json]:
        return list(json.loads((self.folder / file).read_bytes())["runs"])


class SuiteTest(CommandTest):
    def test_shows_progress_and_records_what_it_measured_with(self) -> None:
        self.assertIn("2/2 sizes/double/dominant/n:1024", self.bench(*SMALL))
        (run,) = self.runs()
        self.assertRegex(run["context"]["commit"], "^([0-9a-f]{12}|unknown$)")
        self.assertRegex(run["context"]["tuning_double"], r"^lean_staged \d+")
        self.assertLessEqual({"device", "kokkos", "compiler"}, set(run["context"]))
        self.assertLessEqual({"x_floor", "vs_LAPACK", "error"}, set(run["benchmarks"][1]["counters"]))

    def test_skips_what_does_not_fit(self) -> None:
        self.bench(*SMALL, "--memory", "0.0001")
        fits, too_large = self.runs()[0]["benchmarks"]
        self.assertGreater(fits["microseconds"], 0)
        self.assertEqual(too_large["skipped"], "needs 0.000131 GB of 0.0001")

    def test_keeps_the_other_parts_when_one_fails(self) -> None:
        self.bench("--parts", "mpi", "accuracy", "--launcher", "false", status=1)
        mpi, accuracy = self.runs()
        self.assertIn("exit status 1", mpi["failed"])
        self.assertEqual(accuracy["table"][0][:3], ["matrix", "condition", "TriSpike"])

    def test_refuses_bad_arguments(self) -> None:
        self.assertIn("no regular expression", self.bench("--filter", "(", status=2))
        self.assertIn("invalid positive_number", self.bench("--memory", "0", status=2))
        for seed in ("-1", "1.5", str(2**64)):
            self.assertIn("invalid whole_number", self.bench("--seed", seed, status=2))
        self.assertIn("holds none of the benchmark", self.bench("--programs", ".", status=2))
        self.assertIn("Nothing was run", self.bench("--parts", "long", "--filter", "typo", status=1))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_neither_command_harms_a_file_that_is_not_its_own(self) -> None:
        (self.folder / "out.json").write_text("[1]")
        self.assertIn("out.json exists", self.bench(*SMALL, status=2))
        refusal = self.run_command("trispike-report", "out.json", "-o", ".", status=2)
        self.assertIn("cannot read out.json", refusal)
        self.assertEqual((self.folder / "out.json").read_text(), "[1]")

    def test_report_refuses_a_time_that_cannot_be_plotted(self) -> None:
        self.bench(*SMALL)
        (run,) = self.runs()
        run["benchmarks"][0]["counters"]["x_floor"] = 0
        (self.folder / "edited.json").write_text(json.dumps({"format": 1, "runs": [run]}))
        refusal = self.run_command("trispike-report", "edited.json", "-o", "report", status=2)
        self.assertIn("sizes/double/dominant/n:32 has x_floor = 0", refusal)
        self.assertFalse((self.folder / "report").exists())

    def test_reads_the_tuning_and_the_results_of_release_0_1(self) -> None:
        self.bench(*SMALL)
        self.assertRegex(self.runs()[0]["context"]["tuning_double"], "; staged 4 64 128 512; direct 8 ")
        stored = Path(__file__).resolve().parents[2] / "unit_tests/compatibility/0.1/results.json"
        self.run_command("trispike-report", str(stored), "out.json", "-o", "report")
        page = (self.folder / "report/report.md").read_text()
        self.assertRegex(page, r"\| long \| sizes/double/dominant/n:1024 \| 55[89][\d.]* \| [\d.]+ \|")

    def test_plots_the_time_over_the_floor_for_each_decay(self) -> None:
        timings = [
            {"name": f"decay/double/D0.1/interleaved/n:{n}", "microseconds": 9, "counters": {"x_floor": 2}}
            for n in (37, 150)
        ]
        run = {"part": "shapes", "title": "shapes", "context": {"host_threads": 1}, "benchmarks": timings}
        (self.folder / "decay.json").write_text(json.dumps({"format": 1, "runs": [run]}))
        self.run_command("trispike-report", "decay.json", "-o", "report")
        plot = "".join(ElementTree.parse(self.folder / "report/decay.svg").getroot().itertext())
        for words in ("Interleaved", "D(0.1)", "time over the floor"):
            self.assertIn(words, plot)

    def test_reports_two_machines_side_by_side(self) -> None:
        self.bench(*SMALL)
        (run,) = self.runs()
        run["context"]["device"] = "<b>|$x$"
        run["benchmarks"][0]["microseconds"] = 1234
        (self.folder / "other.json").write_text(json.dumps({"format": 1, "runs": [run]}), "utf-8-sig")
        self.run_command("trispike-report", "out.json", "other.json", "-o", "report")
        page = (self.folder / "report/report.md").read_text()
        self.assertRegex(page, r"\| long \| sizes/double/dominant/n:32 \| [\d.]+ \| 1234 \|")
        self.assertIn(r"## 2. \<b\>\|\$x\$, commit", page)
        plot = "".join(ElementTree.parse(self.folder / "report/times-2.svg").getroot().itertext())
        for words in ("<b>|$x$", "TriSpike", "LAPACK", "memory floor"):
            self.assertIn(words, plot)


class SeededTest(CommandTest):
    def program(self, *arguments: str, status: int = 0) -> str:
        path = Path(shutil.which("trispike-bench") or "").resolve().with_name("bench_seeded")
        return self.run_command(str(path), *arguments, status=status)

    def drawn(self, *arguments: str) -> list[str]:
        return re.findall(
            r"^(seeded/\S+)/iterations", self.program("--benchmark_list_tests", *arguments), re.M
        )

    def full(self, names: list[str], *arguments: str) -> str:
        chosen = ("--parts", "seeded", "--seed", "1", "--filter", "|".join(names))
        return self.run_command("trispike-bench", "full", "-o", "out.json", *chosen, *arguments)

    def test_a_seed_draws_the_same_cases_everywhere(self) -> None:
        names = self.drawn("--seed", "1")
        self.assertIn("seeded/459/small/C_plan/double/dominant/plain/in_place/n:114", names)
        self.assertEqual(names, self.drawn("--seed", "1"))
        self.assertFalse(set(names) & set(self.drawn("--seed", "2")))
        self.assertNotEqual(self.drawn(), self.drawn())

    def test_draws_every_choice_and_no_round_size(self) -> None:
        names = self.drawn("--seed", "1")
        words = {word.partition(":")[0] for name in names for word in name.split("/")}
        choices = """solve Plan Factorisation multiply Analysis C_solve C_plan dominant Poisson random
            M_matrix plain symmetric constant diffusion functor periodic transposed shifted ragged shared
            contiguous interleaved middle halo in_place"""
        self.assertLessEqual(set(choices.split()), words)
        self.assertEqual([name for name in names if int(name.rpartition(":")[2]) % 16 == 0], [])

    def test_calls_each_interface_and_lists_the_worst_first(self) -> None:
        # Solve, Plan, Factorisation, multiply, Analysis, C_solve and C_plan, each in double.
        printed = self.full([f"^seeded/{number}/" for number in (195, 116, 333, "045", 287, 409, 339)])
        (run,) = self.runs()
        self.assertEqual(run["context"]["seed"], "1")
        self.assertEqual(len({each["name"].split("/")[3] for each in run["benchmarks"]}), 7)
        self.assertLess(max(each["counters"]["error"] for each in run["benchmarks"]), 30)
        worst_first = sorted(run["benchmarks"], key=lambda each: -each["counters"]["x_floor"])
        names = [each["name"] for each in worst_first]
        self.assertEqual(re.findall(r"seeded/\S+", printed.partition("Worst first")[2]), names)
        self.run_command("trispike-report", "out.json", "-o", "report")
        self.assertEqual(re.findall(r"seeded/\S+", (self.folder / "report/report.md").read_text()), names)

    def test_the_floor_moves_only_what_the_case_must(self) -> None:
        doubles = {
            "seeded/156/small/Plan/double/Poisson/constant/n:71": 2 * 71,
            "seeded/184/small/Plan/double/dominant/diffusion/halo:3/n:226": 4 * 226 - 1,
            "seeded/287/small/Analysis/double/M_matrix/plain/shared/contiguous:6/halo:1/n:12": 34
            + 2 * 6 * 12,
            "seeded/404/small/Plan/double/dominant/plain/periodic/n:174": 5 * 174,
        }
        self.full(list(doubles))
        moved = {each["name"]: each["counters"]["bytes"] / 8 for each in self.runs()[0]["benchmarks"]}
        self.assertEqual(moved, doubles)

    def test_records_a_fresh_seed(self) -> None:
        printed = self.bench("--parts", "seeded", "--memory", "1e-9")
        (run,) = self.runs()
        self.assertIn(f"seed: {run['context']['seed']} ", printed)
        names = [each["name"] for each in run["benchmarks"] if "skipped" in each]
        self.assertEqual(
            names, [name for name in self.drawn("--seed", run["context"]["seed"]) if name < "seeded/040"]
        )

    def test_the_program_refuses_a_bad_seed(self) -> None:
        for seed in ([], [""], ["-1"], ["1e3"], [str(2**64)]):
            self.assertIn("--seed takes a whole number", self.program("--seed", *seed, status=2))


def timed(name: str, microseconds: float = 9, **counters: float) -> Json:
    return {"name": name, "microseconds": microseconds, "counters": counters}


def run_of(part: str, *benchmarks: Json, **context: str) -> Json:
    return {
        "part": part,
        "title": part,
        "context": {"host_threads": "2", **context},
        "benchmarks": benchmarks,
    }


class ReportTest(CommandTest):
    def report(self, *files: list[Json], plots: str = "none") -> str:
        for number, runs in enumerate(files):
            (self.folder / f"{number}.json").write_text(json.dumps({"format": 1, "runs": runs}))
        names = [f"{number}.json" for number in range(len(files))]
        self.run_command("trispike-report", *names, "-o", "report", "--plots", plots)
        return (self.folder / "report/report.md").read_text()

    def texts_in(self, plot: str) -> list[str]:
        return list(ElementTree.parse(self.folder / "report" / plot).getroot().itertext())

    def test_tells_machines_apart_by_whatever_changes_a_time(self) -> None:
        for fact in ("host_threads", "execution_space", "trispike", "cuda", "cuda_driver", "cusparse", "hip"):
            with self.subTest(fact):
                first = run_of("long", timed("a", 11), **{fact: "2"})
                second = run_of("long", timed("a", 22), **{fact: "64"})
                self.assertIn("| long | a | 11 | 22 |", self.report([first], [second]))

    def test_joins_the_pieces_of_a_suite_whose_parts_choose_their_threads(self) -> None:
        ranks, one_thread = (run_of(part, timed("b"), host_threads="1") for part in ("mpi", "cpu"))
        page = self.report([ranks], [one_thread, run_of("long", timed("a"))], [run_of("batch", timed("c"))])
        self.assertEqual(
            re.findall("^## .*", page, re.M), ["## 1. unknown device, commit unknown, threads: 2"]
        )

    def test_keeps_every_time_of_a_benchmark_that_was_run_again(self) -> None:
        again = [[run_of("long", timed("a", time))] for time in (11, 12)]
        page = self.report(*again, [run_of("long", timed("a", 22), device="other")])
        self.assertIn("| long | a | 11, 12 | 22 |", page)

    def test_names_stay_text(self) -> None:
        names = ["long/$HOME_$USER/n:4", "$x^2$", "__a__"]
        peers = {"vs_$a_$b": 2, "vs__hidden": 3}
        sizes = [timed(f"sizes/double/dominant/n:{n}", **peers) for n in (0, 32, 64)]
        run = run_of("long", *map(timed, [*names, "bell\a\ud800"]), *sizes, device="\0")
        page = self.report([run], plots="svg")
        for cell in (r"| long/\$HOME\_\$USER/n:4 |", r"| \_\_a\_\_ |", "| bell?? |"):
            self.assertIn(cell, page)
        self.assertLessEqual({*names, "bell??", "$a_$b", "_hidden"}, set(self.texts_in("long.svg")))
        self.assertLessEqual({"$a_$b", "_hidden"}, set(self.texts_in("times.svg")))

    def test_a_row_without_a_floor_is_only_left_out_of_the_plot(self) -> None:
        bare = {"name": "decay/double/D1/contiguous/n:37", "microseconds": 7}
        rows = [
            bare,
            timed("decay/double/D0.01/contiguous/n:37"),
            timed("decay/double/D0.1/contiguous/n:37", x_floor=2),
        ]
        page = self.report([run_of("shapes", *rows)], plots="svg")
        self.assertIn("| decay/double/D1/contiguous/n:37 | 7 |", page)
        self.assertEqual([text for text in self.texts_in("decay.svg") if text.startswith("D(")], ["D(0.1)"])

    def test_puts_a_failed_seeded_case_first_and_sums_up_the_others(self) -> None:
        forms = {"plain": 2, "symmetric": 8, "constant": 3, "lapack_bands:2:2": 5}
        rows = [timed(f"seeded/000/small/Plan/float/D1/{form}/n:5", x_floor=x) for form, x in forms.items()]
        page = self.report([run_of("seeded", *rows, {"name": "last", "failed": "wrong"})])
        self.assertIn("| Plan | tridiagonal | 3 | 8 | 3 |\n| Plan | bands | 1 | 5 | 5 |", page)
        self.assertRegex(page, r"---\|\n\| last .* failed: wrong \|\n.*/symmetric/")


class SlurmTest(CommandTest):
    """The real scripts, with stand-ins for Slurm's commands and for the benchmark programs."""

    LAUNCHER = 'echo "${0##*/} $*" >>launched\nwhile [ "$1" != -n ]; do shift; done\nshift 2\nexec "$@"'
    PROGRAM = r"""
        for argument; do
          case $argument in
            --benchmark_list_tests) printf '%s/ranks:2/iterations:1/manual_time\n' a/OpenMP b/Cuda ;;
            --benchmark_out=*) echo '{"context": {}, "benchmarks": []}' >"${argument#*=}" ;;
          esac
        done"""

    def setUp(self) -> None:
        super().setUp()
        self.commands = self.folder / "commands"
        self.commands.mkdir()
        scripts = {"srun": self.LAUNCHER, "mine": self.LAUNCHER, "lscpu": r"printf '0\n0\n1\n1\n'"}
        scripts |= {f"bench_{name}": self.PROGRAM for name in ("long", "wide", "mpi")}
        for name, text in scripts.items():
            (self.commands / name).write_text(f"#!/bin/sh\n{text}\n")
            (self.commands / name).chmod(0o755)
        self.environment["PATH"] = f"{self.commands}{os.pathsep}{os.environ['PATH']}"
        self.environment.pop("SLURM_GPUS_ON_NODE", None)
        self.environment |= {"SLURM_JOB_ID": "7", "SLURM_JOB_NUM_NODES": "2", "SLURM_CPUS_ON_NODE": "4"}

    def submit(self, *options: str, status: int = 0) -> str:
        script = str(Path(__file__).resolve().with_name("suite.slurm"))
        return self.run_command("bash", script, "--programs", str(self.commands), *options, status=status)

    def parts_run(self, *options: str) -> list[str]:
        self.submit(*options)
        runs = self.runs("trispike-7/results.json")
        self.assertIn(f"### {runs[0]['title']}", (self.folder / "trispike-7/report.md").read_text())
        shutil.rmtree(self.folder / "trispike-7")
        return [run["part"] for run in runs if "skipped" not in run]

    def launched(self) -> str:
        return (self.folder / "launched").read_text()

    def test_takes_a_rank_for_each_core(self) -> None:
        self.assertEqual(self.parts_run(), ["long", "wide", "mpi"])
        self.assertIn("srun --ntasks-per-node=2 --cpus-per-task=2 --cpu-bind=cores -n 4 ", self.launched())

    def test_takes_a_rank_for_each_gpu(self) -> None:
        self.environment["SLURM_GPUS_ON_NODE"] = "4"
        self.assertEqual(self.parts_run(), ["long", "wide", "mpi", "mpi_gpu"])
        self.assertRegex(self.launched(), "^srun --gpus-per-node=4 .* -n 8 ")

    def test_runs_only_the_parts_that_are_asked_for(self) -> None:
        self.assertEqual(self.parts_run("--parts", "long"), ["long"])
        self.assertEqual(self.parts_run("--without", "wide", "--without", "mpi"), ["long"])
        self.assertFalse((self.folder / "launched").exists())
        self.assertEqual(self.parts_run("--without", "wide"), ["long", "mpi"])
        self.assertEqual(self.parts_run("--part=mpi", "--parts", "wide"), ["mpi", "wide"])

    def test_the_callers_launcher_and_ranks_replace_its_own(self) -> None:
        self.submit("--launcher", "mine 'a b' -n", "--ranks", "3", "--gpus", "2")
        self.assertEqual(
            set(re.findall(r"^.* -n \d+", self.launched(), re.M)), {"mine a b -n 3", "mine a b -n 2"}
        )

    def test_refuses_what_it_cannot_honour(self) -> None:
        for option in ("-o", "--output", "--out"):
            self.assertIn(f"takes no {option}", self.submit(option, "mine.json", status=2))
        self.assertIn("there is no GPU", self.submit("--parts", "mpi_gpu", status=1))
        self.assertIn("invalid choice", self.submit("--parts", "typo", status=2))
        del self.environment["SLURM_JOB_ID"]
        self.assertIn("submit this script with sbatch", self.submit(status=1))


if __name__ == "__main__":
    unittest.main()
