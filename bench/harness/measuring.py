"""Run a command for its CPU time and its memory."""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent.parent
BENCH = ROOT / "bench"
IMP = BENCH / "k" / "imp"
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))

Command = Sequence[str | Path]


@dataclass
class Measure:
    seconds: float
    megabytes: float
    output: str

    def cells(self) -> list[str]:
        return [f"{self.seconds:.3f}", f"{self.megabytes:.0f}"]

    def showing(self, text: str) -> Measure:
        """An output without this text stops the benchmark. A run of white space counts as one blank."""
        if " ".join(text.split()) not in " ".join(self.output.split()):
            sys.exit(f"expected {text!r}, but got:\n{self.output[-2000:]}")
        return self


@cache
def gnu_time() -> Path:
    subprocess.run([ROOT / "scripts" / "setup", "time"], check=True)
    return Path("/usr/bin/time")


@contextmanager
def start(command: Command, stdin: int, stderr: int | None = None) -> Iterator[Process]:
    """A child of this process would count this one's memory as its own, so it has a small parent in between."""
    with (
        tempfile.NamedTemporaryFile() as peak,
        subprocess.Popen(
            [gnu_time(), "--quiet", "--format=%M", f"--output={peak.name}", *command],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
        ) as child,
    ):
        yield Process(child, Path(peak.name))


@dataclass
class Process:
    child: subprocess.Popen[bytes]
    peak: Path

    def finish(self) -> Measure:
        """Wait for it, for its user plus system CPU time and its peak resident memory."""
        assert self.child.stdout
        output = self.child.stdout.read().decode()
        _, status, usage = os.wait4(self.child.pid, 0)
        self.child.returncode = os.waitstatus_to_exitcode(status)
        return Measure(usage.ru_utime + usage.ru_stime, int(self.peak.read_text()) / 1024, output)


def measure(command: Command) -> Measure:
    """A command that fails stops the benchmark. The output has its warnings too."""
    with start(command, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT) as process:
        result = process.finish()
    if status := process.child.returncode:
        sys.exit(f"{result.output[-2000:]}\nexit {status}: {' '.join(map(str, command))}")
    return result


@dataclass
class Bench:
    kite: Path
    scratch: Path
    repeats: int
    state_tests: list[Path]

    def typical(self, once: Callable[[], Measure]) -> Measure:
        runs = [once() for _ in range(self.repeats)]
        return Measure(median(r.seconds for r in runs), max(r.megabytes for r in runs), runs[0].output)

    def cached(self, once: Callable[[], Measure]) -> Measure:
        self.fill_cache(once)
        return self.typical(once)

    def fill_cache(self, once: Callable[[], Measure]) -> None:
        """Make as many runs as add code to it."""
        entries = None
        while entries != (entries := self.settled_cache()):
            once()

    def settled_cache(self) -> int:
        """Wait for code that is being specialised in the background, and count the entries."""
        folder = self.scratch / "cache"
        time.sleep(0.05)
        for path in folder.glob("*.lock"):
            with path.open() as lock:
                fcntl.flock(lock, fcntl.LOCK_SH)
        return len(list(folder.glob("*.kite-cache")))

    def empty_cache(self) -> None:
        self.settled_cache()
        shutil.rmtree(self.scratch / "cache", ignore_errors=True)

    def file(self, name: str, text: str) -> Path:
        path = self.scratch / name
        path.write_text(text)
        return path
