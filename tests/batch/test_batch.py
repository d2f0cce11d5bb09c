"""One run per row."""

import json
import signal

import pytest
from forks import command

HEADER = "order,amount\n"


def numbered(count):
    return HEADER + "".join(f"{number},1\n" for number in range(count))


def statuses(ended):
    return [run["status"] for run in ended.json]


def test_runs_are_printed_in_the_order_of_the_rows_with_cells_typed_by_the_schema(shop):
    runs = shop.batch(HEADER + "slow,1\n007,2.50\n甲,3\n").json
    assert [(run["output"]["order"], run["output"]["paid"]) for run in runs] == [("slow", 1), ("007", 2.5), ("甲", 3)]


def test_the_same_command_continues_a_file_that_was_sorted_added_to_and_saved_another_way(shop):
    first = shop.batch(HEADER + "a,1.5\nb,2\nb,2\n").json
    assert shop.paid == ["a", "b", "b"]
    second = shop.batch("退款\n\nAmount;Order\n2;b\n9;丙\n2,00;b\n\n2;b\n1,5;a\n".encode("utf-16")).json
    assert shop.paid == ["a", "b", "b", "b", "丙"]
    assert [second[at]["run_id"] for at in (4, 0, 2)] == [run["run_id"] for run in first]
    shop.batch('{"amount": 2.0, "order": "b"}\n{"order": "a", "amount": 1.50}\n', name="rows.jsonl")
    assert len(shop.paid) == 5


def test_a_row_that_looks_the_same_is_not_run_again(shop):
    shop.batch("order,amount,note\na,1,Café Lee\n")
    shop.batch("order,amount,note\na,1,Cafe\u0301\xa0Lee\n")
    assert shop.paid == ["a"]


def test_dates_in_json_lines_are_read_as_in_a_table(shop):
    def days(*spelled, options=(), status=0):
        rows = "\n".join(json.dumps({"order": "a", "amount": 1, "day": day}) for day in spelled)
        return shop.batch(rows, *options, flow="gate", name="rows.jsonl", status=status)

    for ended in (days("02/03/2026", "14 Mar 2026", options=["--date-order", "dmy"]), days("3/2/2026", "3/14/2026")):
        assert [run["input"]["day"] for run in ended.json] == ["2026-03-02", "2026-03-14"]
    assert "day/month/year or month/day/year" in days("02/03/2026", status=2).stderr


def test_a_bad_row_is_reported_in_its_place_and_stops_no_other(shop):
    (shop.folder / "fail-e").touch()
    ended = shop.batch(HEADER + "a,1\nb,lots\nc\nd,1,2,3\ne,1\nf,1\n", status=1)
    assert statuses(ended) == ["succeeded", *["failed"] * 4, "succeeded"]
    errors = [run["error"] for run in ended.json]
    assert "row 2" in errors[1]
    assert "'lots' is not of type 'number'" in errors[1]
    assert "'amount' is a required property" in errors[2]
    assert "order e is locked" in errors[4]
    assert shop.paid == ["a", "f"]


def test_a_bad_line_of_json_stops_no_other(shop):
    good = '{"order": "a", "amount": 1}'
    rows = [good, '{"order": ', "[1]", f'{{"order": "b", "amount": 1, "x": {"[" * 200}{"]" * 200}}}', good]
    ended = shop.batch("\n".join(rows), name="rows.jsonl", status=1)
    assert statuses(ended) == ["succeeded", "failed", "failed", "failed", "succeeded"]


def test_failed_rows_run_again_only_when_asked(shop):
    (shop.folder / "fail-1").touch()
    assert "--retry-failed" in shop.batch(numbered(3), status=1).stderr
    (shop.folder / "fail-1").unlink()
    assert statuses(shop.batch(numbered(3), status=1)) == ["succeeded", "failed", "succeeded"]
    shop.batch(numbered(3), "--retry-failed")
    assert shop.paid == ["0", "1", "2"]


def test_a_killed_batch_goes_on_and_pays_no_row_twice(shop):
    (shop.folder / "die-30").touch()
    shop.batch(numbered(60), status=-signal.SIGKILL)
    (shop.folder / "die-30").unlink()
    runs = shop.batch(numbered(60), status=3).json
    assert runs[30]["reviews"][0]["reason"] == "unknown_outcome"
    assert {run["status"] for run in runs} == {"succeeded", "needs_human_review"}
    assert len(shop.paid) == len({*shop.paid})
    assert {run["input"]["order"] for run in runs if run["status"] == "succeeded"} < {*shop.paid}


def test_a_row_that_waits_for_a_person_holds_up_no_other(shop):
    rows = HEADER + "a,500\nb,5\n"
    waiting, done = shop.batch(rows, flow="gate", status=3).json
    assert (waiting["status"], done["status"]) == ("needs_human_review", "succeeded")
    command("-C", shop.folder, "resume", waiting["run_id"], "--approve")
    assert statuses(shop.batch(rows, flow="gate")) == ["succeeded"] * 2


def test_the_budget_covers_all_rows_over_restarts_and_the_rest_wait(shop, endpoint):
    endpoint.answer = lambda body: "Done."
    for calls, status in [(7, 3), (7, 3), (30, 0)]:
        ended = shop.batch(numbered(30), "--budget", json.dumps({"calls": calls}), flow="write", status=status)
        assert sorted(statuses(ended)) == ["queued"] * (30 - calls) + ["succeeded"] * calls
        assert len(endpoint.requests) == calls
        if status:
            command("-C", shop.folder, "resume", ended.json[-1]["run_id"], status=3)


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (numbered(2), ["--budget", '{"call": 1}'], "did you mean 'calls'"),
        (numbered(2), ["--budget", '{"cost": 1}'], "price"),
        (numbered(2), ["--budget", '{"calls": 1, "on_exceeded": {"model": "absent"}}'], "absent"),
        (numbered(2), ["--out", "results.pdf"], ".csv, .xlsx or .jsonl"),
        ("order;amount\na;1.234\nb;2.500\n", [], "1.234"),
    ],
)
def test_a_wrong_call_or_an_ambiguous_file_is_refused_before_any_row_runs(shop, endpoint, rows, options, cause):
    assert cause in shop.batch(rows, *options, flow="write", status=2).stderr
    assert endpoint.requests == []
