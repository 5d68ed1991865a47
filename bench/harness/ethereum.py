"""The sections on the EVM: its workloads in evm/, proofs about its code, and its node."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from . import nodes, peers
from .measuring import BENCH, ROOT, Bench, Command, Measure, measure
from .page import Table

EVM = BENCH / "evm"
EVM_PROOFS = ROOT / "examples" / "evm-proofs"


def state_test(bench: Bench, path: Path) -> Measure:
    """A case that fails stops the benchmark."""
    return measure([bench.kite, "evm", "test", "--jobs", "1", path])


def state_test_in_revme(path: Path) -> Measure:
    return measure([peers.revme(), "statetest", "-s", "--omit-progress", path])


def check(bench: Bench) -> Iterator[tuple[str, Measure]]:
    yield "evm", state_test(bench, EVM)


def evm(bench: Bench) -> Iterator[Table]:
    def compare(path: Path) -> tuple[list[str], float]:
        bench.empty_cache()
        cold = state_test(bench, path)
        kite = bench.cached(partial(state_test, bench, path))
        peer = bench.typical(partial(state_test_in_revme, path))
        ratio = peer.seconds / kite.seconds
        return [path.stem, f"{cold.seconds:.2f}", *kite.cells(), *peer.cells(), f"{ratio:.2f}"], ratio

    rows, ratios = zip(*map(compare, sorted(EVM.glob("*.json"))))
    mean = ["geometric mean", "", "", "", "", "", f"{geometric_mean(ratios):.2f}"]
    header = ["workload", "empty cache s", "Kite s", "Kite MB", "revme s", "revme MB", "revme/Kite"]
    yield Table("evm", header, [*rows, mean])
    if bench.state_tests:
        yield Table("state_tests", header, [compare(folder)[0] for folder in bench.state_tests])


def evm_proofs(bench: Bench) -> Iterator[Table]:
    def cached(spec: str, *options: str) -> Measure:
        command: Command = [bench.kite, "prove", EVM_PROOFS / spec, "--definition", "evm", *options]
        return bench.cached(lambda: measure(command))

    claims = re.findall(r"claim \[(.+?)\]", (EVM_PROOFS / "token-spec.k").read_text())
    results = {f"token-spec: {claim}": cached("token-spec.k", "--claim", claim) for claim in claims}
    for name in ("sum-spec", "abstract-gas-spec", "memory-spec", "any-input-spec"):
        results[name] = cached(f"{name}.k")
    yield Table.of_usage("evm_proofs", results)


def node(bench: Bench) -> Iterator[Table]:
    programs: list[Command] = [[bench.kite, "evm", "node"], [peers.anvil()]]

    def first_answer(program: Command) -> Measure:
        with nodes.started(program) as (running, seconds):
            return Measure(seconds, running.megabytes(), "")

    def row(name: str, once: Callable[[Command], Measure]) -> list[str]:
        kite, peer = (bench.typical(partial(once, program)) for program in programs)
        return [name, *kite.cells(), *peer.cells(), f"{peer.seconds / kite.seconds:.2f}"]

    def transfers(client: nodes.Client, program: Command) -> Measure:
        return Measure(*nodes.transfers(program, client, holders, raws), "")

    holders = [index % 10 for index in range(1000)]
    bench.empty_cache()
    cold = {"first answer, on the clock": first_answer(programs[0])}
    raws = nodes.sign(programs[0], holders)
    cold["then 1,000 signed transfers"] = transfers(nodes.signed, programs[0])
    transfers(nodes.wallet, programs[0])
    rows = [row(f"1,000 transfers, {name}", partial(transfers, it)) for name, it in nodes.CLIENTS.items()]
    header = ["case", "Kite s", "Kite MB", "anvil s", "anvil MB", "anvil/Kite"]
    yield Table("node", header, [*rows, row("first answer, on the clock", first_answer)])
    yield Table.of_usage("cold_node", cold)


def long_chain(bench: Bench) -> Iterator[Table]:
    program: Command = [bench.kite, "evm", "node"]
    # The first chain only fills the cache.
    nodes.long_chain(program, 2_000, 2_000)
    rows = nodes.long_chain(program, 100_000, 2_000)
    yield Table("long_chain", ["case", "CPU µs each", "MB"], rows)
