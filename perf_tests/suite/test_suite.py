"""Runs trispike-bench and trispike-report, from PATH, on the smallest benchmarks.

It needs matplotlib, and programs that were built with unit_tests/compatibility/0.1/tuning.hpp.
"""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

SMALL = ("--parts", "long", "--filter", "^sizes/.*n:(32|1024)$")


class SuiteTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a user's ")))

    def run_command(self, *command: str, status: int = 0) -> str:
        ended = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(ended.returncode, status, ended.stdout + ended.stderr)
        return ended.stdout + ended.stderr

    def bench(self, *arguments: str, status: int = 0) -> str:
        return self.run_command("trispike-bench", "short", "-o", "out.json", *arguments, status=status)

    def runs(self) -> list[dict[str, Any]]:
        return list(json.loads((self.folder / "out.json").read_bytes())["runs"])

    def test_shows_progress_and_records_what_it_measured_with(self) -> None:
        self.assertIn("2/2 sizes/double/dominant/n:1024", self.bench(*SMALL))
        (run,) = self.runs()
        self.assertRegex(run["context"]["commit"], "^([0-9a-f]{12}|unknown$)")
        self.assertRegex(run["context"]["tuning_double"], r"^staged \d+")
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
        self.assertRegex(self.runs()[0]["context"]["tuning_double"], "^staged 4 64 128 512 32;")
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


if __name__ == "__main__":
    unittest.main()
