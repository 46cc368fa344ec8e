"""The harness fails when it should. A shell script stands in for redden, so nothing is compiled."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

RUN = Path(__file__).with_name("run")
EDIT = {"file": "lib.rs", "line": 1, "original": "+", "replacement": "-"}
SURVIVOR = {**EDIT, "id": "1", "name": "replace + with -", "verdict": "survived", "cause": "unreached"}
NO_VERDICTS = dict.fromkeys(["killed-by-test", "killed-by-compiler", "rejected", "inconclusive", "untried"], 0)
REPORT = {
    "gate": "WARN",
    "summary": {**NO_VERDICTS, "candidates": 1, "survived": 1},
    "mutants": [SURVIVOR],
    "findings": [{"rule": "masked-guards", "reference": "resolve"}],
}
STAND_IN = """#!/bin/sh
while [ "$1" != -o ]; do shift; done
mkdir "$2" && echo '{report}' > "$2/report.json"
{mischief}
exit 2
"""


def expecting(**keys: object) -> dict[str, str]:
    return {"expect.json": json.dumps({"about": "", "exit": [2], **keys})}


def script(text: str) -> dict[str, str]:
    return {"check.sh": f'. "$CORPUS/lib.sh"\n{text}\n'}


def run(files: dict[str, str], mischief: str = "", flags: tuple[str, ...] = ()) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as scratch:
        case, binary = Path(scratch, "case"), Path(scratch, "redden")
        case.mkdir()
        for name, text in {"lib.rs": "1 + 1", **files}.items():
            (case / name).write_text(text)
        binary.write_text(STAND_IN.format(report=json.dumps(REPORT), mischief=mischief))
        binary.chmod(0o755)
        env = {**os.environ, "REDDEN": str(binary)}
        return subprocess.run([RUN, *flags, case], env=env, capture_output=True, text=True, check=False)


class Harness(unittest.TestCase):
    def passes(self, files: dict[str, str]) -> None:
        ran = run(files)
        self.assertEqual((ran.returncode, ran.stdout.splitlines()[-1]), (0, "1 passed, 0 failed"), ran.stdout)

    def fails(self, message: str, files: dict[str, str], mischief: str = "") -> None:
        ran = run(files, mischief)
        self.assertIn(message, ran.stdout)
        self.assertEqual((ran.returncode, ran.stdout.splitlines()[-1]), (1, "0 passed, 1 failed"))

    def test_true_expectations_pass(self) -> None:
        self.passes(expecting(mutants=[{**EDIT, "verdict": "survived"}], findings={"masked-guards": ["resolve"]}))
        self.passes(script('exits 2 audit; agree "$(verdict "with -")" killed-by-test survived/unreached'))

    def test_wrong_verdicts(self) -> None:
        self.fails("expected killed-by-test", expecting(mutants=[{**EDIT, "verdict": "killed-by-test"}]))
        self.fails("survived (reached)", expecting(mutants=[{**EDIT, "verdict": "survived", "cause": "reached"}]))
        self.fails("is not in the report", expecting(mutants=[{**EDIT, "line": 2, "verdict": "survived"}]))
        self.fails("should leave alone", expecting(absent=[{"file": "lib.rs", "line": 1}]))

    def test_wrong_exit_code_or_output(self) -> None:
        self.fails("exit 2, expected one of [0]", expecting(exit=[0]))
        self.fails("does not say 'hello'", expecting(says=["hello"]))

    def test_wrong_gate_or_findings(self) -> None:
        self.fails("the gate says WARN, expected PASS", expecting(gate="PASS"))
        self.fails("no masked-guards finding names take", expecting(findings={"masked-guards": ["take"]}))
        self.fails("names resolve, which is sound", expecting(findings={"masked-guards": []}, spared=["resolve"]))

    def test_blind_spot_without_a_survivor(self) -> None:
        patch = {"tests.patch": "--- /dev/null\n+++ b/missing.rs\n@@ -0,0 +1 @@\n+fn adds() {}\n"}
        expected = expecting(missing_tests={"patch": "tests.patch", "tests": ["adds"]})
        self.fails("no survivor asks for the test adds", patch | expected)

    def test_broken_report(self) -> None:
        self.fails("wrote no report.json", expecting(gate="WARN"), 'rm "$2/report.json"')
        self.fails("does not count the mutants", expecting(), 'sed -i \'s/"survived": 1/"survived": 2/\' $2/*')

    def test_changed_files(self) -> None:
        self.fails("changed the user's files: lib.rs, new.txt", expecting(), "echo >> lib.rs; touch new.txt")

    def test_process_left_in_a_session_and_environment_of_its_own(self) -> None:
        self.fails("left running: ", expecting(), "env -i setsid sleep 600 &")

    def test_missing_tool(self) -> None:
        self.fails("no-such-tool is not on the PATH", expecting(needs=["no-such-tool"]))
        self.fails("no-such-tool is not on the PATH", script("need no-such-tool"))

    def test_misspelt_key(self) -> None:
        self.fails("unexpected keyword argument 'mutant'", expecting(mutant=[]))

    def test_script_that_disagrees(self) -> None:
        self.fails("redden says: survived/unreached", script('audit; agree "$(verdict "with -")" killed-by-test'))
        self.fails("redden says: 0 mutants match", script('audit; agree "$(verdict "with *")" survived'))
        self.fails("ended with 2, expected 0", script("exits 0 audit"))

    def test_script_that_forbids_a_text_or_allows_several_codes(self) -> None:
        self.passes(script("exits 1,2 audit; never_says survived"))
        self.fails("ended with 2, expected 0,12", script("exits 0,12 audit"))
        self.fails("redden said: warn", script("audit; never_says warn"), "echo WARN")

    def test_a_case_is_in_one_shard(self) -> None:
        self.assertIn("1 passed", run(expecting(), flags=("--shard", "0/2")).stdout)
        self.assertIn("0 passed", run(expecting(), flags=("--shard", "1/2")).stdout)

    def test_slow_case_is_named_when_left_out(self) -> None:
        ran = run({"slow": "", **expecting()}, flags=("--skip-slow",))
        self.assertIn("case was left out\n0 passed, 0 failed", ran.stdout)


if __name__ == "__main__":
    unittest.main()
