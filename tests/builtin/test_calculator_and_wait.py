import asyncio
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

import pytest

from deskwork.tools.builtin import MODULES, builtin


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("0.1 + 0.2", "0.3"),
        ("1 / 3 * 3", "1"),
        ("round(2.675, 2)", "2.68"),
        ("ROUND(2.5)", "3"),
        ("round(1250, -2)", "1300"),
        ("12345678901234567.89 + 0.01", "12345678901234567.9"),
        ("=1,200.50 * 2", "2401"),
        ("200 * 15% - 3", "27"),
        ("（１.2万 − 2000）× 3 ÷ 4", "7500"),
        ("-2^2 + sqrt(16)", "0"),
        ("sum([1, 2, 3]) + max(1, 200) + min(4) + abs(-1)", "211"),
    ],
)
def test_arithmetic_is_exact_as_people_write_it(project, expression, text):
    assert project.result("calculate", expression=expression) == {
        "value": pytest.approx(float(text), rel=1e-15),
        "text": text,
    }


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("1 / 0", "divides by zero"),
        ("0 ^ -1", "divides by zero"),
        ("sqrt(-1)", "has no value"),
        ("9 ^ 9 ^ 9 ^ 9", "too large"),
        ("1e999999", "too large"),
        ("max(1,200)", "one number or several"),
        ("1,5 + 2", "not arithmetic"),
        ("5²", "raised digit"),
        ("open('x')", "not arithmetic"),
        ("(1).real", "not arithmetic"),
        ("", "not arithmetic"),
        ("-" * 1900 + "1", "too many parts"),
        ("1+" * 2000, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_not_arithmetic_is_refused(project, expression, cause):
    assert cause in project.refusal("calculate", expression=expression)


def test_a_wait_goes_on_from_its_first_start_after_a_kill(project):
    team = project.team(pause={"steps": {"pause": {"tool": "wait", "input": {"seconds": 2}}}})
    program = "import sys; from deskwork import Team; Team.load(sys.argv[1]).run('pause', {}, run_id='r')"
    with subprocess.Popen([sys.executable, "-c", program, project.root]) as first:
        while first.poll() is None and not _calls_started(project):
            time.sleep(0.02)
        first.kill()
    killed_at = datetime.now(UTC)
    assert team.get("r").status == "running"

    until = datetime.fromisoformat(team.resume("r").output["pause"]["waited_until"])

    assert until <= datetime.now(UTC)
    assert until - timedelta(seconds=2) <= killed_at


def _calls_started(project):
    address = f"{(project.root / '.deskwork/runs.sqlite').as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as store:
        return store.execute("SELECT count(*) FROM journal").fetchone()[0]
    return 0


async def test_a_wait_leaves_its_place_to_other_calls(project):
    project.settings["limits"] = {"concurrency": 1}
    team = project.team(
        pause={"steps": {"pause": {"tool": "wait", "input": {"seconds": 3600}}}},
        add={"steps": {"add": {"tool": "calculate", "input": {"expression": "1 + 1"}}}},
    )
    waiting = asyncio.create_task(team.arun("pause", {}, run_id="r"))
    while not _calls_started(project):  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    assert (await asyncio.wait_for(team.arun("add", {}), 30)).status == "succeeded"
    await team.acancel("r")
    assert (await waiting).status == "cancelled"


def test_only_what_is_safe_to_repeat_says_so():
    effects = {name: builtin(name).effect for name in MODULES}
    assert {name for name in effects if effects[name] == "write"} == {"http_send", "notify"}
    assert all(effects[name] == "idempotent" for name in ("write_file", "copy_file", "save_rows", "upload_file"))
