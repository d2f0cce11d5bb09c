"""The embedded model: a GGUF file behind an OpenAI-compatible server on loopback, in a child process."""

import json
import os
import secrets
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from deskwork.errors import DeskworkError, needs_extra

__all__ = ["EMBEDDED_TOKENS", "Server", "serve"]

EMBEDDED_TOKENS = 512
"""How much of a text an embedding model reads."""


@dataclass(frozen=True)
class Server:
    base_url: str
    api_key: str = field(repr=False)
    process: "subprocess.Popen[bytes]" = field(repr=False)


_servers: dict[str, Server] = {}
_starting: dict[str, threading.Lock] = {}


def serve(local: str, root: Path, *, embeds: bool = False) -> Server:
    """This process's server for a hub model or a .gguf file. Blocks while it is downloaded, converted and started."""
    model = _gguf_file(local, root) if local.lower().endswith(".gguf") else local
    with _starting.setdefault(model, threading.Lock()):
        if (known := _servers.get(model)) and known.process.poll() is None:
            return known
        if known:
            _stop(_servers.pop(model).process)
        _servers[model] = _start(model, embeds)
        return _servers[model]


def _gguf_file(local: str, root: Path) -> str:
    path = (root / Path(local).expanduser()).absolute()
    if not path.is_file():
        raise DeskworkError(f"the model file {path} does not exist", "`local` is a path from the project's folder")
    return str(path)


def _start(model: str, embeds: bool) -> Server:
    with needs_extra("local", "the embedded model"):
        for module in ("xllamacpp", "gguf", "huggingface_hub"):
            if not find_spec(module):
                raise ModuleNotFoundError(name=module)
    api_key = secrets.token_urlsafe(24)
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__name__}.child", model, *["embeds"] * embeds],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_VERBOSITY": "error", "DESKWORK_MODEL_KEY": api_key},
        start_new_session=True,  # so that Ctrl-C in a terminal reaches only the parent
    )
    assert process.stdout
    try:
        report = json.loads(process.stdout.readline() or "{}")
        if "address" not in report:
            raise DeskworkError(
                report.get("cause") or f"the process for model {model} ended with status {process.wait()}",
                report.get("fix", "check that this machine has enough free memory for it"),
            )
    except BaseException:
        _stop(process)
        raise
    return Server(f"{report['address']}/v1", api_key, process)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    # This closes the child's standard input, which is its signal to end.
    process.communicate()
