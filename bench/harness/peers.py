"""The other programs that the benchmarks run. Each is taken from the PATH, or else installed."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

from .measuring import ROOT, TARGET, Command

REVME_VERSION = "43.0.3"


def maude(file: Path) -> Command:
    if not shutil.which("maude"):
        subprocess.run([ROOT / "scripts" / "setup", "maude"], check=True)
    return ["bash", "-c", 'ulimit -s hard; exec maude -no-banner -no-advise "$0"', file]


@cache
def revme() -> Path:
    if found := shutil.which("revme"):
        return Path(found)
    root = TARGET / "peers"
    command: Command = ["cargo", "install", "--locked", "--root", root, f"revme@{REVME_VERSION}"]
    subprocess.run(command, check=True)
    return root / "bin" / "revme"


def anvil() -> Path:
    clients = ROOT / "tests" / "node"
    installed = clients / "node_modules" / "@foundry-rs" / "anvil-linux-amd64" / "bin" / "anvil"
    program = Path(shutil.which("anvil") or installed)
    if not program.exists():
        subprocess.run(["npm", "ci", "--prefix", clients, "--silent", "--ignore-scripts"], check=True)
    return program


def forge_build(project: Path) -> None:
    tools = "" if shutil.which("forge") else ". tests/foundry/tools && "
    subprocess.run(["bash", "-c", tools + 'forge build --quiet --root "$0"', project], cwd=ROOT, check=True)
