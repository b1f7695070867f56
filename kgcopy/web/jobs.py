"""Long work, run as a `kgcopy` command: it outlives the page, can be stopped, and takes its memory with it."""

import json
import re
import secrets
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from kgcopy.web.chinese import in_chinese
from kgcopy.web.uploads import without_folder
from warehouse.errors import BusyError, InputError

MOST_RUNNING = 2
JOBS_KEPT = 20
DIED = "The job ended without a result, most often for lack of memory."
_PROGRESS_BAR = re.compile(r"([A-Z][a-z ]+): +(?:(\d+)%|\d+ ).*")


@dataclass(frozen=True)
class Step:
    text: str
    text_zh: str
    percent: int | None


@dataclass(frozen=True)
class JobState:
    id: str
    command: str
    file: str | None
    state: Literal["running", "done", "failed", "stopped"]
    steps: list[Step]
    report: dict[str, Any] | None = None  # what the command prints with --json
    error: str | None = None
    error_zh: str | None = None
    needs_force: bool = False


class Job:
    def __init__(self, workspace: Path, command: str, arguments: list[str], file: Path | None) -> None:
        self.id, self.command, self.file, self._is_stopped = secrets.token_hex(8), command, file, False
        self._folder = TemporaryDirectory(prefix="kgcopy-job-")
        self._report, self._log, self.copies = (Path(self._folder.name, it) for it in ("out", "log", "copies.parquet"))
        output = f"--out={self.copies}" if command == "write" else "--json"
        line = [sys.executable, "-X", "utf8", "-m", "kgcopy", f"--workspace={workspace}", command, output, *arguments]
        with self._report.open("wb") as report, self._log.open("wb") as log:
            self._process = subprocess.Popen(line, stdin=subprocess.DEVNULL, stdout=report, stderr=log)

    def is_running(self) -> bool:
        return self._process.poll() is None

    def state(self) -> JobState:
        code = self._process.poll()
        log = without_folder(self._log.read_text("utf-8", "replace"), self.file).splitlines()
        about = self.id, self.command, self.file.name if self.file else None
        if code == 0:
            report = None if self.command == "write" else json.loads(self._report.read_bytes())
            return JobState(*about, "done", _steps(log), report)
        if code is None or self._is_stopped:
            return JobState(*about, "running" if code is None else "stopped", _steps(log))
        error = next((line.removeprefix("error: ") for line in log if line.startswith("error: ")), DIED)
        return JobState(*about, "failed", _steps(log), None, error, in_chinese(error), "--force" in error)

    def stop(self) -> None:
        """A job changes the workspace in one last step, so it may be ended at any moment."""
        self._is_stopped = self._is_stopped or self.is_running()
        self._process.terminate()
        self._process.wait()

    def close(self) -> None:
        self.stop()
        self._folder.cleanup()


class Jobs:
    """Only the event loop touches it, so it needs no lock."""

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._jobs: dict[str, Job] = {}

    def start(self, command: str, arguments: list[str], file: Path | None = None) -> Job:
        running = self.running()
        if len(running) >= MOST_RUNNING:
            raise BusyError("Too many requests are waiting for a job to end. Try again shortly.")
        if "\0" in "".join(arguments):
            raise InputError("An option holds a null character. Take it out.")
        job = Job(self._workspace, command, arguments, file)
        for old in [old for old in self._jobs.values() if old not in running][:-JOBS_KEPT]:
            self._jobs.pop(old.id).close()
        self._jobs[job.id] = job
        return job

    def find(self, job: str) -> Job:
        if job not in self._jobs:
            raise InputError("That job is no longer kept. The server may have been restarted.")
        return self._jobs[job]

    def running(self) -> list[Job]:
        return [job for job in self._jobs.values() if job.is_running()]

    def close(self) -> None:
        for job in self._jobs.values():
            job.close()


def _steps(log: list[str]) -> list[Step]:
    """The lines that have a translation are those meant for an operator. A bar's lines make one step."""
    steps = {}
    for line in log:
        text, percent = bar.groups() if (bar := _PROGRESS_BAR.fullmatch(line)) else (line, None)
        if not text.startswith("error: ") and (chinese := in_chinese(text)):
            steps[text] = Step(text, chinese, int(percent) if percent else None)
    return list(steps.values())
