"""A `deskwork serve` of a benchmark's own."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TOKEN = "for-the-benchmark"


@contextmanager
def served(folder: Path) -> Iterator[str]:
    """Its address. TOKEN is an administrator's."""
    command = [sys.executable, "-m", "deskwork", "-C", str(folder), "serve", "--port", "0", "--json"]
    env = os.environ | {"DESKWORK_TOKEN": TOKEN}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()
