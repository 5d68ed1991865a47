"""The section that times every command on a small input and on large ones."""

import json
import math
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import median

from . import editor, generated, nodes, peers
from .ethereum import EVM, state_test, state_test_in_revme
from .measuring import BENCH, IMP, Bench, Command, Measure, measure
from .page import Table

PROGRAMS = BENCH / "programs"
ORDER = [
    "check",
    "parse",
    "run",
    "search",
    "prove",
    "doc",
    "lsp",
    "evm run",
    "evm test",
    "evm node",
    "evm verify",
]
# About ten times as many as the EVM has.
RULES = 8_400
# A command is not run again once it has taken this long in all.
SECONDS_TO_REPEAT = 1.0
TRADE = "0xdf1dd826"
TUTORIAL = "runtimeverification+pl-tutorial/2_languages"
KWASM = "runtimeverification+wasm-semantics/pykwasm/src/pykwasm/kdist/wasm-semantics"
KEVM = "runtimeverification+evm-semantics/kevm-pyk/src/kevm_pyk/kproj"

Once = Callable[[], Measure]


@dataclass
class Case:
    command: str
    input: str
    kite: Once
    peer: tuple[str, Once] | None = None


def case(bench: Bench, command: str, name: str, *arguments: str | Path, shows: str = "") -> Case:
    return Case(command, name, lambda: measure([bench.kite, *command.split(), *arguments]).showing(shows))


def program(bench: Bench, name: str, **values: int) -> Path:
    """A file of programs/, with values in place of these words."""
    text = re.sub(
        rf"\b({'|'.join(values)})\b", lambda word: str(values[word[0]]), (PROGRAMS / name).read_text()
    )
    return bench.file(f"{min(values.values())}-{name}", text)


def beside_maude(own: Case, file: Path, shows: str) -> Case:
    own.peer = "Maude", lambda: measure(peers.maude(file)).showing(shows)
    return own


def definitions(bench: Bench) -> Iterator[Case]:
    imp = bench.file("imp.k", (IMP / "imp.k").read_text())
    (bench.scratch / "wide").mkdir()
    wide = bench.file("wide/wide.k", generated.language(RULES))
    edits = [(f"syntax KItem ::= edit{number}()", False) for number in range(3)]

    def edited(file: Path) -> Measure:
        return editor.session(bench, file, edits)[0]

    for name, file in ("IMP", imp), (f"{RULES:,} rules", wide):
        yield case(bench, "check", name, file)
        yield case(bench, "doc", name, file, "--out", bench.scratch / f"site-{file.stem}")
        yield Case("lsp", f"{name}, {len(edits)} edits", partial(edited, file))
    job = bench.file("wide.job", "let7 x = 5 in fold1(100, fold2(100, op3(x, 2))) end")
    yield case(bench, "run", f"{RULES:,} rules, 20,100 operations", wide, job, shows="<count> 20100")


def imp(bench: Bench) -> Iterator[Case]:
    definition, sample = IMP / "imp.k", (IMP / "collatz.imp").read_text()
    for name, size in ("1 kB", 10**3), ("10 MB", 10**7):
        text = bench.file(f"{size}.imp", sample * (size // len(sample)))
        yield case(bench, "parse", f"IMP, {name}", definition, text, "--output", "none")
    for size in 10, 500:
        total = sum(math.gcd(i, j + 1) for i in range(size + 1) for j in range(i))
        source, twin = program(bench, "gcds.imp", SIZE=size), program(bench, "gcds.maude", SIZE=size)
        twin.write_text((IMP / "imp.maude").read_text() + twin.read_text())
        shows = f"total |-> {total}"
        yield beside_maude(
            case(bench, "run", f"IMP, divisors to {size}", definition, source, shows=shows), twin, shows
        )
    for name, count in ("1 claim", 1), ("1,000 claims", 1000):
        spec = bench.file(f"{count}-spec.k", generated.claims(str(definition), count))
        yield case(
            bench, "prove", f"IMP, {name}", spec, "--definition", definition, "--spec-module=DISTANCES-SPEC"
        )


def puzzles(bench: Bench) -> Iterator[Case]:
    for rows in 2, 3:
        states = math.factorial(3 * rows) // 2
        shows = f"in {states:,} states"
        own = case(
            bench, "search", f"tiles, {states:,} states", PROGRAMS / "puzzle.k", f"-cROWS={rows}", shows=shows
        )
        yield beside_maude(own, program(bench, "puzzle.maude", ROWS=rows), f"states: {states}")


def checksum(bound: int) -> int:
    """What primes.wast gives."""
    folded = 0
    for number in range(2, bound):
        if all(number % divisor for divisor in range(2, math.isqrt(number) + 1)):
            folded = (folded << 5 | folded >> 59) % 2**64 ^ number
    return folded


def upstream(bench: Bench) -> Iterator[Case]:
    if "K_SOURCES" not in os.environ:
        print("K_SOURCES is not set, so KOOL, FUN, KWasm and KEVM are left out", file=sys.stderr)
        return
    sources = Path(os.environ["K_SOURCES"])
    kool = sources / TUTORIAL / "2_kool/1_untyped/kool-untyped.md"
    fun = sources / TUTORIAL / "3_fun/1_untyped/1_environment/fun-untyped.md"
    kwasm: Command = [sources / KWASM / "test.md", "--main-module=WASM-TEST"]
    kevm: Command = [
        sources / KEVM / "evm-semantics/driver.md",
        "--main-module=ETHEREUM-SIMULATION",
        "--md-selector=k & ! symbolic",
        f"-I{sources / KEVM / 'evm-semantics'}",
        f"-I{sources / KEVM / 'plugin'}",
    ]
    yield case(bench, "check", "KWasm", *kwasm)
    yield case(bench, "check", "KEVM", *kevm)
    for size, shows in (10, "2074 0 1"), (10_000, "87985 3397 736"):
        source = program(bench, "ledger.kool", SIZE=size)
        yield case(bench, "run", f"KOOL, {size:,} payments", kool, source, "--output=none", shows=shows)
    for size, solutions in (4, 2), (8, 92):
        source = program(bench, "queens.fun", SIZE=size)
        yield case(
            bench,
            "run",
            f"FUN, {size} queens",
            fun,
            source,
            "--pattern=<k> V:K </k>",
            shows=f"#Equals {solutions} ~>",
        )
    for size in 10, 5_000:
        source = program(bench, "primes.wast", SIZE=size, CHECKSUM=checksum(size))
        yield case(
            bench,
            "run",
            f"KWasm, primes to {size:,}",
            kwasm[0],
            source,
            *kwasm[1:],
            shows="<instrs> .K",
        )


def trade(rounds: int) -> str:
    return f"{TRADE}{rounds:064x}"


def market_test(bench: Bench, code: str, rounds: int) -> Path:
    """A state test in the shape of the EVM's workloads. The roots that it expects are revme's."""
    (test,) = json.loads((EVM / "sort.json").read_text()).values()
    test["pre"][test["transaction"]["to"]]["code"] = code
    test["transaction"]["data"] = [trade(rounds)]
    (expected,) = test["post"]["Cancun"]
    del expected["txbytes"]
    file = bench.file(f"market-{rounds}.json", json.dumps({"market": test}))
    report = subprocess.run(
        [peers.revme(), "statetest", "-s", "--json-outcome", file],
        capture_output=True,
        text=True,
        check=False,
    )
    outcome = json.loads(next(line for line in report.stderr.splitlines() if "stateRoot" in line))
    expected.update(hash=outcome["stateRoot"], logs=outcome["logsRoot"])
    return bench.file(file.name, json.dumps({"market": test}))


def market_on_node(node_program: Command, code: str, transactions: int) -> Measure:
    with nodes.started(node_program) as (node, _):
        node.call("anvil_setCode", nodes.TOKEN, code)
        for _ in range(transactions):
            fields = {"from": nodes.SENDER, "to": nodes.TOKEN, "data": trade(10), "gas": hex(10**7)}
            node.confirm(node.call("eth_sendTransaction", fields), logs=5)
        return Measure(node.seconds(), node.megabytes(), "")


def market(bench: Bench) -> Iterator[Case]:
    project = shutil.copytree(PROGRAMS / "market", bench.scratch / "market")
    peers.forge_build(project)
    code = json.loads((project / "out/Market.sol/Market.json").read_text())["deployedBytecode"]["object"]
    for rounds in 2, 10_000:
        name, call = f"Market, {rounds:,} offers", ["--input", trade(rounds)]
        own = case(bench, "evm run", name, code, *call, "--gas", str(10**10), shows="status: Success")
        # `revme evm` allows no more gas than Osaka gives a transaction.
        if rounds < 100:
            own.peer = "revme", partial(measure, [peers.revme(), "evm", code, *call])
        yield own
        test = market_test(bench, code, rounds)
        yield Case(
            "evm test", name, partial(state_test, bench, test), ("revme", partial(state_test_in_revme, test))
        )
    for name, count in ("1 transaction", 1), ("500 transactions", 500):
        own_node = partial(market_on_node, [bench.kite, "evm", "node"], code, count)
        anvil = partial(market_on_node, [peers.anvil()], code, count)
        yield Case("evm node", f"Market, {name}", own_node, ("anvil", anvil))
    for name, pattern in ("any offer", "oneOffer"), ("any four offers", "fourOffers"):
        yield case(
            bench, "evm verify", f"Market, {name}", "--root", project, "--match", pattern, shows="proved"
        )


def repeated(bench: Bench, once: Once) -> Measure:
    runs = [once()]
    while len(runs) < bench.repeats and sum(run.seconds for run in runs) < SECONDS_TO_REPEAT:
        runs.append(once())
    return Measure(median(run.seconds for run in runs), max(run.megabytes for run in runs), "")


def row(bench: Bench, it: Case) -> list[str]:
    print(f"measuring {it.command}: {it.input}", file=sys.stderr)
    bench.empty_cache()
    cold = it.kite()
    bench.fill_cache(it.kite)
    warm = repeated(bench, it.kite)
    beside = ["", "", ""]
    if it.peer:
        seconds = repeated(bench, it.peer[1]).seconds
        beside = [it.peer[0], f"{seconds:.3f}", f"{seconds / warm.seconds:.2f}"]
    return [f"`{it.command}`", it.input, f"{cold.seconds:.3f}", *warm.cells(), *beside]


def commands(bench: Bench) -> Iterator[Table]:
    cases = chain.from_iterable(family(bench) for family in (imp, definitions, puzzles, upstream, market))
    rows = [row(bench, it) for it in sorted(cases, key=lambda it: ORDER.index(it.command))]
    header = ["command", "input", "empty cache s", "full cache s", "MB", "peer", "peer s", "peer/Kite"]
    yield Table("commands", header, rows, labels=2)
