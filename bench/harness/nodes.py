"""Drive a test node through token transfers, and read its CPU time."""

from __future__ import annotations

import json
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from .measuring import ROOT, Command

TOKEN_SOURCE = ROOT / "examples" / "evm-proofs" / "token.k"
TOKEN = "0x" + "70" * 20
SENDER = "0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266"
TRANSFER, BALANCE_OF = "0xa9059cbb", "0x70a08231"
FIRST_HOLDER = 0x10000
FEES = {"gas": hex(100_000), "maxFeePerGas": hex(2 * 10**9), "maxPriorityFeePerGas": "0x1"}


def request(method: str, *params: object) -> object:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def result(answer: Any) -> Any:
    return answer["result"] if "result" in answer else sys.exit(f"the node says {answer}")


@dataclass
class Node:
    connection: HTTPConnection
    pid: int

    def post(self, message: object) -> Any:
        self.connection.request(
            "POST", "/", json.dumps(message).encode(), {"content-type": "application/json"}
        )
        return json.load(self.connection.getresponse())

    def call(self, method: str, *params: object) -> Any:
        return result(self.post(request(method, *params)))

    def seconds(self) -> float:
        """The process's CPU time so far, by the clock that `clock_getcpuclockid` names."""
        return time.clock_gettime(~self.pid << 3 | 2)

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024

    def install_token(self) -> None:
        code = "".join(re.findall(r'"(?:0x)?([0-9a-f]{2,})"', TOKEN_SOURCE.read_text()))
        self.call("anvil_setCode", TOKEN, f"0x{code}")
        slot = self.call("web3_sha3", f"0x{int(SENDER, 16):064x}{0:064x}")
        self.call("anvil_setStorageAt", TOKEN, slot, f"0x{10**18:064x}")

    def balance(self, holder: int, block: str = "latest") -> int:
        return int(
            self.call("eth_call", {"to": TOKEN, "data": f"{BALANCE_OF}{FIRST_HOLDER + holder:064x}"}, block),
            16,
        )

    def confirm(self, sent: str, logs: int = 1) -> None:
        """anvil answers a send before it mines. The pause keeps asking again from costing it much."""
        time.sleep(0.0005)
        while not (receipt := self.call("eth_getTransactionReceipt", sent)):
            time.sleep(0.002)
        if len(receipt["logs"]) != logs:
            sys.exit(f"a transaction failed: {receipt}")


@contextmanager
def started(command: Command) -> Iterator[tuple[Node, float]]:
    """Also gives the time on the clock until its first answer."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    start = time.perf_counter()
    with subprocess.Popen([*command, "--port", str(port), "--silent"]) as process:
        try:
            connection = HTTPConnection("127.0.0.1", port)
            while process.poll() is None and not connection.sock:
                try:
                    connection.connect()
                except ConnectionRefusedError:
                    time.sleep(0.001)
            node = Node(connection, process.pid)
            node.call("eth_getBalance", SENDER, "latest")
            yield node, time.perf_counter() - start
        finally:
            process.kill()


def transfer(holder: int) -> dict[str, str]:
    return {"from": SENDER, "to": TOKEN, "data": f"{TRANSFER}{FIRST_HOLDER + holder:064x}{1:064x}"}


def sign(command: Command, holders: Sequence[int]) -> list[str]:
    with started(command) as (node, _):
        fields = ({**transfer(holder), **FEES, "nonce": hex(nonce)} for nonce, holder in enumerate(holders))
        requests = [request("eth_signTransaction", transaction) for transaction in fields]
        batches = (requests[first : first + 1000] for first in range(0, len(requests), 1000))
        return [result(answer) for batch in batches for answer in node.post(batch)]


def signed(node: Node, _holder: int, raw: str) -> None:
    node.confirm(node.call("eth_sendRawTransaction", raw))


def unsigned(node: Node, holder: int, _raw: str) -> None:
    node.confirm(node.call("eth_sendTransaction", transfer(holder)))


def wallet(node: Node, holder: int, raw: str) -> None:
    node.call("eth_getTransactionCount", SENDER, "pending")
    node.call("eth_estimateGas", transfer(holder))
    node.call("eth_getBlockByNumber", "latest", False)
    node.call("eth_maxPriorityFeePerGas")
    signed(node, holder, raw)


Client = Callable[[Node, int, str], None]
CLIENTS: dict[str, Client] = {"signed": signed, "signed by the node": unsigned, "as a wallet does": wallet}


def transfers(
    command: Command, client: Client, holders: Sequence[int], raws: list[str]
) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of the whole process."""
    with started(command) as (node, _):
        node.install_token()
        for holder, raw in zip(holders, raws):
            client(node, holder, raw)
        usage = node.seconds(), node.megabytes()
        if node.balance(0) != holders.count(0):
            sys.exit(f"{command[0]} lost a transfer")
        return usage


def long_chain(command: Command, count: int, window: int) -> list[list[str]]:
    """Each transfer goes to a new holder. A row is for a window of them, and the last for calls at past blocks."""
    raws, rows = sign(command, range(count)), []
    with started(command) as (node, _):
        node.install_token()
        for first in range(0, count, window):
            before = node.seconds()
            for raw in raws[first : first + window]:
                node.call("eth_getTransactionReceipt", node.call("eth_sendRawTransaction", raw))
            if first + window in (window, count // 10, count // 2, count):
                micros = (node.seconds() - before) / window * 1e6
                rows.append(
                    [f"transfers up to {first + window:,}", f"{micros:.0f}", f"{node.megabytes():.0f}"]
                )
        before, blocks = node.seconds(), range(count - 1, 0, -count // 100 - 1)
        for block in blocks:
            if (node.balance(block - 1, hex(block)), node.balance(block, hex(block))) != (1, 0):
                sys.exit(f"the state at block {block} is wrong")
        micros = (node.seconds() - before) / len(blocks) * 1e6
        return [*rows, ["a first call at a past block", f"{micros:.0f}", f"{node.megabytes():.0f}"]]
