"""`batch --out`."""

import csv
import json

import openpyxl
import pytest

NOTES = [
    '=HYPERLINK("http://example.com")',
    "+1+2",
    "@SUM(A1)",
    "{=1+1}",
    "<r><t>a</t></r></is></c><c><f>1+1</f></c><c><is><r><t>b</t></r>",
    "第一行\n第二行",
    "007",
]
ROWS = "".join(json.dumps({"order": "a", "amount": -1.5, "note": note}) + "\n" for note in NOTES) + '{"order": "b"}\n'
COLUMNS = [
    "run_id",
    "status",
    "input.order",
    "input.amount",
    "input.note",
    "output.order",
    "output.paid",
    "output.note",
    "error",
]


@pytest.fixture
def results(shop):
    def write(name):
        shop.batch(ROWS, "--out", shop.folder / "new" / name, name="rows.jsonl", status=1)
        return shop.folder / "new" / name

    return write


def test_text_in_a_workbook_stays_text_and_numbers_stay_numbers(results):
    header, *rows, refused = openpyxl.load_workbook(results("out.xlsx")).active.rows
    assert [cell.value for cell in header] == COLUMNS
    assert [(row[7].value, row[7].data_type, row[6].value) for row in rows] == [(note, "s", -1.5) for note in NOTES]
    assert (refused[1].value, "required" in refused[8].value) == ("failed", True)


def test_text_in_a_csv_file_never_starts_a_formula(results):
    with results("OUT.CSV").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [*rows[0]] == COLUMNS
    assert [row["output.note"] for row in rows[:-1]] == [f"'{note}" for note in NOTES[:3]] + NOTES[3:]
    assert rows[0]["output.paid"] == "-1.5"


def test_json_lines_keep_every_value_as_it_is(results):
    rows = [json.loads(line) for line in results("out.jsonl").read_text("utf-8").splitlines()]
    assert [row["output"] for row in rows] == [*({"order": "a", "paid": -1.5, "note": note} for note in NOTES), None]


def test_the_results_cannot_replace_the_batchs_own_file(shop):
    ended = shop.batch("order,amount\na,1\n", "--out", shop.folder / "rows.csv", status=2)
    assert ("would overwrite" in ended.stderr, shop.paid) == (True, [])
