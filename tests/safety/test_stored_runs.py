"""What is stored stays readable, and in proportion to what happened."""

import sqlite3
from contextlib import closing
from dataclasses import make_dataclass
from datetime import date

import pytest

from deskwork import DeskworkError, tool

GATE = {"gate": {"human": "lead"}}


def sql(folder, statement):
    with closing(sqlite3.connect(folder / ".deskwork" / "runs.sqlite")) as connection, connection:
        return connection.execute(statement).fetchall()


def test_a_paused_run_resumes_intact_after_the_class_of_a_result_is_gone(make_team):
    @tool(effect="read")
    def lookup():
        return make_dataclass("Order", ["id", "placed"])(17, date(2026, 3, 1))

    run = make_team(
        {"order": {"tool": "lookup"}, "gate": {"human": "lead", "input": "${{ steps.order }}"}}, tools=[lookup]
    ).run("main")
    run = make_team(GATE).resume(run.run_id, {"type": "approve"})
    assert run.output["gate"] == {"id": 17, "placed": "2026-03-01"}


def test_a_paused_run_names_a_tool_that_is_gone_and_resumes_once_it_is_back(make_team):
    @tool
    def refund() -> str:
        return "paid"

    team = make_team(GATE | {"pay": {"tool": "refund", "needs": ["gate"]}}, tools=[refund])
    run = make_team(GATE).resume(team.run("main").run_id, {"type": "approve"})
    assert "there is no tool 'refund'" in run.error
    assert team.resume(run.run_id).output["pay"] == "paid"


def test_a_store_from_a_newer_release_is_refused_and_left_alone(make_team, tmp_path):
    make_team(GATE).run("main")
    sql(tmp_path, "UPDATE deskwork_version SET version_num = '9999'")
    with pytest.raises(DeskworkError, match="written by a newer deskwork"):
        make_team(GATE).run("main")
    assert sql(tmp_path, "SELECT count(*) FROM runs") == [(1,)]


def test_a_file_that_is_not_a_store_is_named_and_left_alone(make_team, tmp_path):
    file = tmp_path / ".deskwork" / "runs.sqlite"
    file.parent.mkdir()
    file.write_text("notes " * 999)
    with pytest.raises(DeskworkError, match="restore the folder from a backup"):
        make_team(GATE).run("main")
    assert file.read_text() == "notes " * 999


def test_a_run_goes_on_from_its_record_when_the_checkpoints_are_lost(make_team, tmp_path):
    run = make_team(GATE).run("main")
    for file in tmp_path.glob(".deskwork/checkpoints.*"):
        file.unlink()
    assert make_team(GATE).resume(run.run_id, {"type": "approve"}).status == "succeeded"


def test_storage_grows_in_line_with_the_work(make_team, tmp_path):
    @tool(effect="read")
    def fetch(after: int) -> dict:
        return {"n": after + 1, "text": "x" * 5000}

    def pages_after(count):
        steps = {f"s{n}": {"tool": "fetch", "input": {"after": n}, "needs": [f"s{n - 1}"][:n]} for n in range(count)}
        make_team(steps, tools=[fetch]).run("main")
        total = 0
        for file in tmp_path.glob(".deskwork/*.sqlite"):
            with closing(sqlite3.connect(file)) as connection:
                total += connection.execute("PRAGMA page_count").fetchone()[0]
        return total

    empty, short, long = pages_after(1), pages_after(10), pages_after(40)
    assert long - short < 5 * (short - empty)
