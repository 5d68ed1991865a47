"""Check Kite's verdicts on the contracts, or time it beside Halmos. See README.md."""

from __future__ import annotations

import argparse
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXPECTED: dict[str, dict[str, str]] = json.loads((HERE / "expected.json").read_text())
VERDICTS = {"holds": "proved", "violated": "violated"}
HALMOS = "halmos==0.3.3"
HALMOS_FLAGS = [
    "--loop",
    "16",
    "--early-exit",
    "--solver-threads",
    "1",
    "--solver-timeout-assertion",
    "0",
    "--no-status",
]


def timed(command: Sequence[str | Path]) -> tuple[float, subprocess.CompletedProcess[str]]:
    """Run a command, for the user plus system CPU time of all its processes."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    result = subprocess.run(command, cwd=HERE, stdout=subprocess.PIPE, text=True, check=False)
    return spent() - before, result


def verify(kite: Path, names: Sequence[str], *flags: str) -> tuple[float, dict[str, str]]:
    pattern = "^(" + "|".join(map(re.escape, names)) + ")$"
    seconds, result = timed([kite, "evm", "verify", "--json", "--match", pattern, *flags])
    findings = map(json.loads, result.stdout.splitlines())
    return seconds, {finding["name"]: finding["verdict"] for finding in findings}


def check(kite: Path) -> None:
    wanted = {name: VERDICTS[test["verdict"]] for name, test in EXPECTED.items() if "open" not in test}
    _, found = verify(kite, list(wanted), "--timeout", "600", "--emit-tests")
    wrong = [f"{name}: {found.get(name)}, not {it}" for name, it in wanted.items() if found.get(name) != it]
    if wrong:
        sys.exit("\n".join(wrong))
    _, result = timed(["forge", "test", "--json", "--match-path", "test/kite/*"])
    shutil.rmtree(HERE / "test" / "kite")
    suites = json.loads(result.stdout).values()
    emitted = [test for suite in suites for test in suite["test_results"].items()]
    failing = [name for name, test in emitted if test["status"] == "Failure" and name != "setUp()"]
    violations = list(wanted.values()).count("violated")
    if len(failing) != violations or len(emitted) != violations:
        sys.exit(f"of {len(emitted)} tests for {violations} violations, only these fail: {failing}")
    print(f"ok: {len(wanted)} verdicts, and {violations} emitted tests fail under forge")


def race(kite: Path, scratch: Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", scratch], check=True)
    subprocess.run([scratch / "bin/pip", "install", "-q", "--disable-pip-version-check", HALMOS], check=True)
    print("| test | verdict | Kite s | Halmos s | ratio |\n|---|---|--:|--:|--:|")
    # Halmos brings its solvers, which Kite must not find.
    with_solvers = ["env", f"PATH={scratch / 'bin'}:{os.environ['PATH']}"]
    verify(kite, [next(name for name, test in EXPECTED.items() if test["verdict"] == "violated")])
    own = peer = worst = 0.0
    for name, test in EXPECTED.items():
        seconds, found = verify(kite, [name])
        cells = [name, found[name], f"{seconds:.2f}", "", ""]
        if "halmos" in test:
            contract, function = name.split(".")
            selection = [
                "--contract",
                contract,
                "--match-test",
                rf"^{function}\(",
                "--solver",
                test["halmos"],
            ]
            other, result = timed([*with_solvers, "halmos", *HALMOS_FLAGS, *selection])
            if ("[PASS]" if test["verdict"] == "holds" else "[FAIL]") not in result.stdout:
                sys.exit(f"Halmos gave another verdict on {name}:\n{result.stdout}")
            own, peer, worst = own + seconds, peer + other, max(worst, seconds / other)
            cells[3:] = [f"{other:.2f}", f"{seconds / other:.3f}"]
        print("| " + " | ".join(cells) + " |", flush=True)
    print(
        f"\nWhere Halmos is right: {own:.1f} s against {peer:.1f} s, or {own / peer:.3f}; worst {worst:.3f}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kite", type=Path)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KITE_CACHE"] = str(Path(scratch) / "cache")
        if options.check:
            check(options.kite)
        else:
            race(options.kite, Path(scratch) / "halmos")


if __name__ == "__main__":
    main()
