"""Real servers that the tests start on loopback. Import a fixture into the module or conftest.py that uses it."""

import atexit
import os
import shutil
import socket
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest

POSTGRES_PASSWORD = "only-for-tests"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def _postgres_programs():
    # Debian keeps the server's programs off the PATH.
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        pytest.fail("These tests start PostgreSQL. Install it: apt-get install postgresql, or brew install postgresql")
    return Path(found).parent


@cache
def _postgres_server():
    """One for each test process."""
    programs, folder, port = _postgres_programs(), Path(tempfile.mkdtemp(prefix="deskwork-postgres-")), free_port()
    (folder / "password").write_text(POSTGRES_PASSWORD)
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    if user:
        shutil.chown(folder, user)

    def run(program, *arguments):
        done = subprocess.run(
            [programs / program, "-D", "data", *arguments], cwd=folder, user=user, capture_output=True, check=False
        )
        assert done.returncode == 0, done.stderr

    atexit.register(shutil.rmtree, folder)
    run("initdb", "--username=tester", "--pwfile=password", "--auth=password", "--no-sync", "--no-locale", "-EUTF8")
    options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
    run("pg_ctl", "start", "--log=log", "-o", options)
    atexit.register(run, "pg_ctl", "stop", "--mode=immediate")
    return f"postgresql://tester:{POSTGRES_PASSWORD}@127.0.0.1:{port}"


@pytest.fixture
def postgres_url():
    """The address of a new, empty database, for a superuser."""
    name = f"test_{uuid4().hex}"
    with psycopg.connect(f"{_postgres_server()}/postgres", autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    return f"{_postgres_server()}/{name}"


@pytest.fixture(scope="session")
def s3_endpoint():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()
