"""Project folders, and the real command line run on them."""

import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

DESKWORK = [sys.executable, "-m", "deskwork"]


def write(folder, files):
    for name, text in files.items():
        path = Path(folder) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return folder


def deskwork(*words, status=0, cwd=None, env=None):
    """Runs a command in a new process. With --json, `.json` is what it printed."""
    command = [*DESKWORK, *map(str, words)]
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", cwd=cwd, env=os.environ | (env or {}), timeout=240, check=False
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    if "--json" in words:
        lines = [json.loads(line) for line in done.stdout.splitlines()]
        done.json = lines if "batch" in words else lines[0]
        assert "batch" in words or len(lines) == 1
    return done
