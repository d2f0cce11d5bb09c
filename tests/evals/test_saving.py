import json
from pathlib import Path

import pytest

from deskwork import DeskworkError
from deskwork.evals import save_sample

TICKET = {"writer": {"role": "Read the ticket.", "output_schema": {"type": "object"}}}
REFUND = {
    "order": {"tool": "lookup", "input": {"order_id": "${{ input.id }}"}},
    "ticket": {"agent": "writer", "input": "${{ steps.order }}"},
    "approval": {"human": "leads", "input": "${{ steps.ticket }}"},
    "refund": {"tool": "refund", "input": "${{ steps.approval }}"},
}
PREVIEW = {"reply": {"agent": "writer", "input": "${{ input }}", "check": {"human": "leads"}}}
REPLY = {"output": "${{ steps.reply }}"}
POLITE = "您好，非常抱歉，货款已经退回您的账户。"


def test_a_corrected_run_becomes_a_sample_that_fails_until_the_agent_is_mended(make_team, model, shop, failures):
    team = make_team(REFUND, flow={"output": "${{ steps.refund.receipt }}"}, agents=TICKET, tools=shop.tools)
    wrong, right = {"order_id": "7", "amount": 245}, {"order_id": "7", "amount": 24.5}
    model.script(wrong)
    team.run("main", {"id": "7"}, run_id="ticket-7")
    team.resume("ticket-7", {"type": "edit", "value": right})
    shop.ran.clear()

    assert save_sample(team, "ticket-7")["sample"] == {
        "name": "ticket-7",
        "input": {"id": "7"},
        "tools": [
            {"tool": "lookup", "arguments": {"order_id": "7"}, "result": {"id": "7", "total": 24.5}},
            {"tool": "refund", "arguments": right, "result": {"receipt": "R-1", "amount": 24.5}},
        ],
        "decisions": [{"step": "approval", "type": "approve"}],
        "output": "R-1",
        "calls": {"refund": [right]},
        "expect": ["steps['approval']['order_id'] == '7'", "steps['approval']['amount'] == 24.5"],
    }
    model.script(wrong, right)
    assert failures(team) != [[]]
    assert failures(team) == [[]]
    assert shop.ran == []


def test_corrected_prose_is_judged_by_its_substance(make_team, model, failures):
    team = make_team(PREVIEW, flow=REPLY)
    model.script("不退。")
    run = team.run("main", "茶壶裂了")
    team.resume(run.run_id, {"type": "edit", "value": POLITE})

    sample = save_sample(team, run.run_id)["sample"]

    assert sample.keys() == {"name", "input", "decisions", "criteria"}
    model.script("不退。", {"reason": "It refuses.", "met": False})
    assert failures(team)[0][0].endswith(f"{POLITE}” not met: It refuses.")
    assert '"output": "不退。"' in model.requests[-1]["user"]


def test_a_persons_own_answer_is_given_again_and_has_to_be_asked_for(make_team, failures):
    step = {"human": "leads", "input": {"discount": 0}}
    team = make_team({"ask": step})
    team.resume(team.run("main", run_id="r").run_id, {"type": "edit", "value": {"discount": 5}})
    save_sample(team, "r")

    assert failures(team) == [[]]
    assert "`'ask' in reviews` is false" in failures(make_team({"ask": step | {"auto_approve": True}}))[0]


def test_a_failed_run_is_saved_with_the_output_that_it_should_have_had(make_team, model, samples, failures):
    team = make_team({"reply": {"agent": "writer"}}, flow=REPLY)
    samples().write_bytes('{"name": "旧的", "output": "high"}'.encode("utf-16"))
    model.script(ValueError("no credit"))
    assert team.run("main", run_id="r").status == "failed"

    save_sample(team, "r", output="low")

    model.answer = lambda request: "high"
    assert failures(team) == [[], ["the output is 'high', not 'low'"]]
    with pytest.raises(DeskworkError, match="already a sample"):
        save_sample(team, "r")


def test_a_record_replays_from_its_file_and_shows_what_changed(make_team, model, shop):
    team = make_team(REFUND, agents=TICKET, tools=shop.tools)
    model.script({"order_id": "7", "amount": 24.5})
    team.resume(team.run("main", {"id": "7"}, run_id="工单:7").run_id, {"type": "approve"})
    record = Path(save_sample(team, "工单:7")["record"])
    shop.ran.clear()
    changed = make_team(REFUND, agents={"writer": TICKET["writer"] | {"role": "Be generous."}}, tools=shop.tools)

    assert record.name == "工单%3A7.json"
    assert (team.replay(record).status, team.replay(record).difference) == ("succeeded", None)
    assert "Be generous." in changed.replay(record).difference
    assert shop.ran == []
    record.write_text(json.dumps({"run": 1}))
    with pytest.raises(DeskworkError, match="not a run's record"):
        team.replay(record)


def test_a_record_of_the_first_format_still_replays(make_team, shop):
    team = make_team({"order": REFUND["order"], "ask": {"human": "leads"}}, tools=shop.tools)

    replayed = team.replay(Path(__file__).with_name("record_format_1.json"))

    assert (replayed.difference, replayed.output["order"]) == (None, {"id": "7", "total": 24.5})
