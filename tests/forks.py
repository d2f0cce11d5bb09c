"""Real processes at little cost: each is forked from a server that has imported everything and started no thread."""

import json
import multiprocessing
import os
import sys
from dataclasses import dataclass
from multiprocessing import forkserver
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["warmed_up"])


def fork(function, *arguments):
    """`function` has to be in a module that the child can import, which a test's own module is not."""
    # The server is not told sys.path.
    with patch.dict(os.environ, PYTHONPATH=os.pathsep.join([str(Path(__file__).parent), *sys.path])):
        forkserver.ensure_running()
    process = processes.Process(target=_with_environment, args=(dict(os.environ), function, *arguments), daemon=True)
    process.start()
    return process


def _with_environment(variables, function, *arguments):
    os.environ.clear()
    os.environ.update(variables)
    function(*arguments)


def wait(process):
    process.join(240)
    if process.exitcode is None:
        process.kill()
        raise AssertionError("the process did not end")
    return process.exitcode


@dataclass
class Ended:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


class Command:
    """The command line in a process of its own. `first` is called in that process, before the command."""

    def __init__(self, *words, first=None, env=None, cwd=None):
        self._folder = TemporaryDirectory()
        self.process = fork(_main, list(map(str, words)), self._folder.name, first, env or {}, cwd or Path.cwd())

    def printed(self, stream=1):
        """So far."""
        file = Path(self._folder.name, str(stream))
        return file.read_text("utf-8") if file.exists() else ""

    def end(self):
        with self._folder as folder:
            ended = Ended(wait(self.process), *(Path(folder, name).read_text("utf-8") for name in "12"))
        assert "Traceback" not in ended.stderr, ended.stderr
        return ended


def command(*words, status=0, **options):
    ended = Command(*words, **options).end()
    assert ended.status == status, ended.stdout + ended.stderr
    return ended


def _main(words, folder, first, env, cwd):
    from deskwork.cli import main

    for stream in (1, 2):
        os.dup2(os.open(Path(folder, str(stream)), os.O_WRONLY | os.O_CREAT), stream)
    os.environ.update(env)
    os.chdir(cwd)
    sys.argv = ["deskwork", *words]
    if first:
        first()
    main()
