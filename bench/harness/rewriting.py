"""The sections on the workloads in k/ and proofs/: running, searching and proving."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from . import peers
from .measuring import BENCH, IMP, ROOT, Bench, Command, Measure, measure
from .page import Table

WORKLOADS = BENCH / "k"
PHILOSOPHERS = WORKLOADS / "philosophers"
PROOFS = BENCH / "proofs"
# How often the loops of straight-spec.k and sum.maude go round.
PROOF_ROUNDS, MAUDE_ROUNDS = 100_000, 3_000_000


@dataclass
class Workload:
    """An entry of peers.json: `FOLDER/PROGRAM`, with the times recorded for K and Maude."""

    name: str
    k_seconds: float
    k_megabytes: float
    maude_seconds: float | None = None

    def file(self, suffix: str) -> Path:
        return WORKLOADS / f"{self.name}{suffix}"

    def run(self, bench: Bench) -> Measure:
        expected = self.file(".out")
        folder = expected.parent
        (program,) = (p for p in folder.glob(f"{expected.stem}.*") if p.suffix not in (".out", ".maude"))
        result = measure([bench.kite, "run", folder / f"{folder.name}.k", program])
        if result.output != expected.read_text():
            sys.exit(f"expected the output in {expected}, but got:\n{result.output}")
        return result

    def in_maude(self, bench: Bench) -> float:
        return bench.typical(lambda: measure(peers.maude(self.file(".maude")))).showing("result ").seconds


def workloads() -> list[Workload]:
    records = json.loads((WORKLOADS / "peers.json").read_text())
    return [Workload(name, **recorded) for name, recorded in records.items()]


def imp_sum() -> Workload:
    return next(workload for workload in workloads() if workload.name == "imp/sum")


def prove(bench: Bench, spec: Path) -> Measure:
    """Any verdict but "proved" is a failing exit status, which stops the benchmark."""
    bench.empty_cache()
    return measure([bench.kite, "prove", spec, "--definition", IMP / "imp.k"])


def philosophers(bench: Bench, table: str, *options: str) -> Measure:
    """The search's one solution is the deadlock."""
    files = [PHILOSOPHERS / "philosophers.k", PHILOSOPHERS / f"{table}.job"]
    result = measure([bench.kite, "search", *files, *options])
    seats = int("".join(filter(str.isdigit, files[1].read_text())))
    if result.output.count("Result") != 1 or result.output.count("|-> hungry") != seats:
        sys.exit(f"expected the deadlock of {seats} philosophers, but got:\n{result.output}")
    return result


def check(bench: Bench) -> Iterator[tuple[str, Measure]]:
    for workload in workloads():
        yield workload.name, workload.run(bench)
    yield "philosophers/thirteen", philosophers(bench, "thirteen")
    for spec in sorted(PROOFS.glob("*.k")):
        yield f"proofs/{spec.stem}", prove(bench, spec)


def runs(bench: Bench) -> Iterator[Table]:
    kite, maude, scales = {}, {}, []
    for workload in workloads():
        print(f"measuring {workload.name}", file=sys.stderr)
        kite[workload.name] = bench.cached(partial(workload.run, bench))
        if workload.maude_seconds:
            maude[workload.name] = workload.in_maude(bench)
            scales.append(maude[workload.name] / workload.maude_seconds)
    scale = geometric_mean(scales)
    over_k = {w.name: w.k_seconds * scale / kite[w.name].seconds for w in workloads()}
    over_maude = {name: seconds / kite[name].seconds for name, seconds in maude.items()}

    rows = []
    for w in workloads():
        peer = [f"{maude[w.name]:.2f}", f"{over_maude[w.name]:.1f}"] if w.name in maude else ["", ""]
        k = [f"{w.k_seconds * scale:.2f}", f"{w.k_megabytes:.0f}", f"{over_k[w.name]:.1f}"]
        rows.append([w.name, *kite[w.name].cells(), *peer, *k])
    means = [f"{geometric_mean(ratios.values()):.1f}" for ratios in (over_maude, over_k)]
    rows.append(["geometric mean", "", "", "", means[0], "", "", means[1]])
    header = ["workload", "Kite s", "Kite MB", "Maude s", "Maude/Kite", "K s (est.)", "K MB", "K/Kite (est.)"]
    yield Table("runs", header, rows)


def limit(bench: Bench) -> Iterator[Table]:
    interpreter = bench.scratch / "limit"
    subprocess.run(["rustc", "-O", "--edition", "2021", "-o", interpreter, IMP / "limit.rs"], check=True)
    by_hand = bench.typical(lambda: measure([interpreter]))
    kite = bench.cached(partial(imp_sum().run, bench))
    kite.showing(f"sum |-> {by_hand.output}")
    counts = iter(range(MAUDE_ROUNDS + 1, 2 * MAUDE_ROUNDS))

    def another_count() -> Measure:
        count = next(counts)
        text = (IMP / "sum.imp").read_text().replace(str(MAUDE_ROUNDS), str(count))
        result = measure([bench.kite, "run", IMP / "imp.k", bench.file("sum.imp", text)])
        return result.showing(f"sum |-> {count * (count + 1) // 2}")

    rows = [
        [name, f"{it.seconds:.3f}", f"{by_hand.seconds:.3f}", f"{by_hand.seconds / it.seconds:.2f}"]
        for name, it in [("imp/sum", kite), ("the first run with another `n`", bench.typical(another_count))]
    ]
    yield Table("limit", ["workload", "Kite s", "limit.rs s", "limit.rs/Kite"], rows)


def specialisation(bench: Bench) -> Iterator[Table]:
    def row(definition: Path, program: Path, small: str = "", large: str = "") -> list[str]:
        source = bench.file(program.name, program.read_text().replace(small, large))
        command: Command = [bench.kite, "run", definition, source, "--optimise"]
        bench.empty_cache()
        general = bench.cached(lambda: measure(["env", "KITE_SPECIALISE=never", *command]))
        waiting = measure(["env", "KITE_SPECIALISE=foreground", *command])
        special = bench.cached(lambda: measure(command)).showing(general.output)
        times = [f"{it.seconds:.3f}" for it in (general, waiting, special)]
        name = f"{program.name}, {large}" if large else program.name
        return [name, *times, f"{general.seconds / special.seconds:.1f}"]

    wasm, stack = ROOT / "examples" / "wasm", ROOT / "examples" / "stack"
    rows = [
        row(IMP / "imp.k", IMP / "collatz.imp"),
        row(WORKLOADS / "closures" / "closures.k", WORKLOADS / "closures" / "fib.fun"),
        row(wasm / "wasm.md", wasm / "sieve.wat", "10_000", "3_000_000"),
        row(wasm / "wasm.md", wasm / "fibonacci.wat", "const 20", "const 33"),
        row(stack / "stack.md", stack / "primes.stack", "push 100", "push 200000"),
        row(stack / "stack.md", stack / "fibonacci.stack", "push 10", "push 32"),
    ]
    header = ["program", "general s", "while specialising s", "specialised s", "general/specialised"]
    yield Table("specialisation", header, rows)


def search(bench: Bench) -> Iterator[Table]:
    def cold() -> Measure:
        bench.empty_cache()
        return philosophers(bench, "thirteen")

    maude = bench.typical(lambda: measure(peers.maude(PHILOSOPHERS / "thirteen.maude")))
    maude.showing("No more solutions")
    results = {
        "13, Maude": maude,
        "13, empty cache": bench.typical(cold),
        "13, full cache": bench.typical(lambda: philosophers(bench, "thirteen")),
        "13, one thread": bench.typical(lambda: philosophers(bench, "thirteen", "--jobs", "1")),
    }
    rows = [
        [name, f"{r.seconds:.2f}", f"{r.megabytes:.0f}", f"{maude.seconds / r.seconds:.1f}"]
        for name, r in results.items()
    ]
    larger = philosophers(bench, "seventeen")
    rows.append(["17, full cache", f"{larger.seconds:.2f}", f"{larger.megabytes:.0f}", ""])
    yield Table("search", ["seats", "s", "MB", "Maude/this"], rows)


def proofs(bench: Bench) -> Iterator[Table]:
    results = {spec.stem: bench.typical(partial(prove, bench, spec)) for spec in sorted(PROOFS.glob("*.k"))}
    yield Table.of_usage("proofs", results)
    kite = results["straight-spec"].seconds / PROOF_ROUNDS
    maude = imp_sum().in_maude(bench) / MAUDE_ROUNDS
    header = ["workload", "Kite µs", "Maude µs", "Kite/Maude"]
    row = ["straight-spec", f"{kite * 1e6:.2f}", f"{maude * 1e6:.2f}", f"{kite / maude:.1f}"]
    yield Table("round", header, [row])
