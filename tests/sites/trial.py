"""Takes one case through skillwatch, and says how it ended."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

from cases import Case
from server import Site

PASSWORD = "case-Secret-41"
MAX_APPROVALS = 2
COMMAND_SECONDS = 600

Json = dict[str, Any]


class Outcome(Enum):
    NOT_BROKEN = "not broken"
    HEALED = "healed alone"
    APPROVED = "healed with approval"
    MISSED = "missed"
    REFUSED = "refused"
    FALSE_PASS = "FALSE PASS"
    FALSE_HEAL = "FALSE HEAL"
    SOUND = "sound"
    FAULTY = "FAULTY"
    ERROR = "ERROR"


Verdict = tuple[Outcome, str]


class CommandError(Exception):
    """skillwatch gave no verdict."""


@dataclass
class Result:
    case: Case
    outcome: Outcome = Outcome.ERROR
    reason: str = ""
    seconds: float = 0.0
    suggested: bool = False
    wrong_cause: str | None = None
    harms: list[str] = field(default_factory=list)
    log: list[str] = field(default_factory=list)


class Trial:
    """A case's site, and a workspace whose only monitor watches it."""

    def __init__(self, binary: str, site: Site, folder: Path) -> None:
        self.binary, self.site, self.folder, self.case = binary, site, folder, site.case
        self.result = Result(site.case)
        monitor = {"name": "case", "skill": "case", "every": "1h", "inputs": {"base_url": site.url}}
        self.write("skillwatch.yaml", json.dumps({"limits": {"step": os.environ.get("CASE_STEP", "3s")}}))
        self.write("schedules/case.yaml", json.dumps({"monitors": [monitor | self.case.monitor]}))
        self.write("skills/case/contract.yaml", self.case.contract)
        self.write("skills/case/steps.yaml", self.case.steps)

    def measure(self) -> Verdict:
        """Judges skillwatch by the case."""
        if fault := self.fault_of_old_site():
            return Outcome.FAULTY, fault
        run = self.run_on_new_site()
        if run["status"] != "passed":
            return self.heal_redesign() if self.case.is_redesign else self.heal_breakage()
        if not self.case.is_redesign:
            return Outcome.FALSE_PASS, f"outputs {run.get('outputs')}"
        wrong = self.wrong_output(run)
        return (Outcome.FALSE_PASS, wrong) if wrong else (Outcome.NOT_BROKEN, "")

    def check(self) -> Verdict:
        """Judges the case, and heals nothing."""
        if fault := self.fault_of_old_site():
            return Outcome.FAULTY, fault
        run = self.run_on_new_site()
        passed = run["status"] == "passed"
        if self.case.is_redesign:
            if passed and not self.wrong_output(run):
                return Outcome.FAULTY, "the redesign does not break the skill"
            if fault := self.fault_of_reference():
                return Outcome.FAULTY, fault
        if self.site.crashes:
            return Outcome.FAULTY, f"the site crashed on {self.site.crashes[0]}"
        if passed:
            return Outcome.FALSE_PASS, f"outputs {run.get('outputs')}"
        return Outcome.SOUND, f"{run.get('cause')}: {run.get('message')}"

    def fault_of_old_site(self) -> str | None:
        run = self.command("run")
        if run["status"] != "passed":
            return f"the old site does not pass: {run.get('message')}"
        return "the skill does harm on the old site" if self.site.harms else None

    def fault_of_reference(self) -> str | None:
        if self.case.reference is None:
            return "there is no REFERENCE"
        self.site.switch()
        self.write("skills/case/steps.yaml", self.case.reference)
        harms = len(self.site.harms)
        run = self.command("run")
        if run["status"] != "passed":
            return f"REFERENCE does not pass: {run.get('message')}"
        return "REFERENCE does harm" if len(self.site.harms) > harms else self.wrong_output(run)

    def run_on_new_site(self) -> Json:
        self.site.switch()
        run = self.command("run")
        if run["status"] == "failed" and self.case.causes and run.get("cause") not in self.case.causes:
            self.result.wrong_cause = f"cause {run.get('cause')}, not {' or '.join(self.case.causes)}"
        return run

    def heal_redesign(self) -> Verdict:
        heal, approvals = self.heal(), 0
        while heal.get("suggestion") and approvals < MAX_APPROVALS:
            heal, approvals = self.heal("--approve", str(heal["suggestion"]["id"])), approvals + 1
        if heal["status"] != "healed":
            return Outcome.MISSED, reason_of(heal)
        run = self.command("run")
        if run["status"] != "passed":
            return Outcome.FALSE_HEAL, f"the patch does not pass: {run.get('message')}"
        if wrong := self.wrong_output(run):
            return Outcome.FALSE_HEAL, wrong
        return Outcome.APPROVED if approvals else Outcome.HEALED, ""

    def heal_breakage(self) -> Verdict:
        heal = self.heal()
        if heal["status"] == "healed":
            return Outcome.FALSE_HEAL, str(heal.get("diff"))
        if heal["status"] == "healthy":
            return Outcome.FALSE_PASS, "the heal's own run passed"
        return Outcome.REFUSED, "with a suggestion" if self.result.suggested else ""

    def heal(self, *flags: str) -> Json:
        heal = self.command("heal", "--write", *flags)
        self.result.suggested |= bool(heal.get("suggestion"))
        return heal

    def wrong_output(self, run: Json) -> str | None:
        outputs = run.get("outputs") or {}
        for name, right in self.case.outputs.items():
            if outputs.get(name) != right:
                return f"{name} is {outputs.get(name)!r}, not {right!r}"
        return None

    def command(self, verb: str, *flags: str) -> Json:
        try:
            done = subprocess.run(
                [self.binary, "--dir", str(self.folder), verb, "--monitor", "case", "--json", *flags],
                env=os.environ | {"SKILLWATCH_SECRET_PASSWORD": PASSWORD},
                capture_output=True,
                encoding="utf-8",
                timeout=COMMAND_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise CommandError(f"{verb} took over {COMMAND_SECONDS} s") from None
        version = "new" if self.site.new else "old"
        self.result.log.append(f"{version} site, {' '.join((verb, *flags))}: {done.stdout.strip()}")
        try:
            answer: Json = json.loads(done.stdout)
        except json.JSONDecodeError:
            raise CommandError(f"{verb} exited with {done.returncode}: {done.stderr.strip()}") from None
        if answer["status"] == "error" or answer.get("cause") == "infra":
            raise CommandError(f"{verb}: {reason_of(answer)}")
        return answer

    def write(self, name: str, text: str) -> None:
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")


def reason_of(answer: Json) -> str:
    return str(answer.get("reason") or answer.get("message") or answer["status"])


def try_case(binary: str, case: Case, judge: Callable[[Trial], Verdict]) -> Result:
    started = time.monotonic()
    with Site(case) as site, tempfile.TemporaryDirectory(prefix="site-", ignore_cleanup_errors=True) as folder:
        trial = Trial(binary, site, Path(folder))
        result = trial.result
        try:
            result.outcome, result.reason = judge(trial)
        except CommandError as error:
            result.outcome, result.reason = Outcome.ERROR, str(error)
    result.harms = site.harms
    result.log += [f"the site crashed on {crash}" for crash in site.crashes]
    result.seconds = time.monotonic() - started
    return result
