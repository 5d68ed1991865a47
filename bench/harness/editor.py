"""Drive `kite lsp` through edits of a file."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from .measuring import ROOT, Bench, Measure, start
from .page import Table

# What is added to a module, and whether that is an error.
Edit = tuple[str, bool]

EDITS = {
    "a rule": ("rule #charge(0) => .K", False),
    "a misspelt rule": ("rule #chrage(0) => .K", True),
    "half a rule": ("rule <k> #charge(Cost", True),
    "a production": ('syntax KItem ::= "#refund"', False),
}


def session(bench: Bench, file: Path, edits: Sequence[Edit]) -> tuple[Measure, list[float]]:
    """Opens a file, and makes each edit to its last module. Also gives the seconds on the clock until each one's diagnostics."""
    clean, uri = file.read_text(), file.as_uri()
    with start([bench.kite, "lsp"], stdin=subprocess.PIPE) as process:
        server = process.child

        def send(**message: object) -> None:
            assert server.stdin
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            server.stdin.flush()

        def has_errors(version: int) -> bool:
            assert server.stdout
            while True:
                length = int(server.stdout.readline().split()[1])
                params = json.loads(server.stdout.read(len("\r\n") + length)).get("params", {})
                if (params.get("uri"), params.get("version")) == (uri, version):
                    return any(found["severity"] == 1 for found in params["diagnostics"])

        send(id=1, method="initialize", params={"rootUri": file.parent.as_uri(), "capabilities": {}})
        send(method="initialized", params={})
        opened = {"uri": uri, "languageId": "markdown", "version": 0, "text": clean}
        send(method="textDocument/didOpen", params={"textDocument": opened})
        has_errors(0)
        before, _, after = clean.rpartition("endmodule")
        waits = []
        for version, (added, is_faulty) in enumerate(edits, 1):
            changes = [{"text": f"{before}{added}\nendmodule{after}"}]
            params = {"textDocument": {"uri": uri, "version": version}, "contentChanges": changes}
            sent = time.perf_counter()
            send(method="textDocument/didChange", params=params)
            if has_errors(version) != is_faulty:
                sys.exit(f"the wrong diagnostics for `{added}`")
            waits.append(time.perf_counter() - sent)
        send(id=2, method="shutdown")
        send(method="exit")
        return process.finish(), waits


def editor(bench: Bench) -> Iterator[Table]:
    folder = shutil.copytree(ROOT / "semantics" / "evm", bench.scratch / "evm")
    _, waits = session(bench, folder / "gas.md", [*EDITS.values()] * 5 * bench.repeats)
    times = {name: waits[index :: len(EDITS)] for index, name in enumerate(EDITS)}
    rows = [[name, f"{median(it) * 1000:.0f}", f"{max(it) * 1000:.0f}"] for name, it in times.items()]
    yield Table("editor", ["edit", "median ms", "worst ms"], rows)
