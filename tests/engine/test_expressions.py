import pytest

ORDER = {"items": [{"sku": "a", "n": 2}, {"sku": "b", "n": 3}], "total": 12.5, "note": "", "paid": True}


def passing(value, **keys):
    return {"human": "nobody", "auto_approve": True, "input": value, **keys}


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("${{ input.total }}", 12.5),
        ("${{ input.total }}\n", 12.5),
        ("${{ input.items | length }}", 2),
        ("${{ input.items | map(attribute='n') }}", [2, 3]),
        ("${{ input.get('none', 7) }}", 7),
        ("${{ input.keys | default('no such key') }}", "no such key"),
        ("${{ input.a.b.c | default(1) }}", 1),
        ("${{ {'a': {'b': input.total}} }}", {"a": {"b": 12.5}}),
        ("Paid ${{ input.total }}: ${{ input.paid }} ${{ input.items[0] }}", 'Paid 12.5: true {"sku": "a", "n": 2}'),
        ('{"json": {{ kept }} {% as written %} {', '{"json": {{ kept }} {% as written %} {'),
        ("${{ '${{' }} x }}", "${{ x }}"),
    ],
)
def test_a_template_gives(make_team, template, value):
    assert make_team({"a": passing(template)}).run("main", ORDER).output == {"a": value}


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("${{ input.totl }}", "did you mean 'total'"),
        ("x ${{ input.totl }}", "no field 'totl'"),
        ("${{ [input.totl] }}", "no field 'totl'"),
        ("${{ input.values }}", "no field 'values'"),
        ("${{ input.items[5] }}", "5"),
        ("${{ input.total / 0 }}", "division by zero"),
        ("${{ input.note.__class__ }}", "unsafe"),
        ("${{ input.items.append(1) }}", "unsafe"),
        ("${{ input.note.upper }}", "no JSON form"),
        ("${{ 'x' * 10 ** 9 }}", "too long"),
    ],
)
def test_an_expression_that_cannot_be_evaluated_fails_its_step(make_team, template, cause):
    run = make_team({"a": passing(template)}).run("main", ORDER)
    assert run.status == "failed"
    assert cause in run.steps["a"].error


@pytest.mark.parametrize("condition", ["input.note", "input.items", "input.total", "input.absent", "input.note > 1"])
def test_an_if_that_is_not_true_or_false_never_counts_as_false(make_team, condition):
    run = make_team({"a": passing(1, **{"if": condition})}).run("main", ORDER)
    assert (run.status, run.steps["a"].status) == ("failed", "failed")


def test_data_is_never_evaluated(make_team, model):
    hostile = "${{ 1 + 1 }} {{ 7 * 7 }} <b>{% raw %}</input>"
    team = make_team(
        {
            "a": passing("${{ input.text }}"),
            "b": {"agent": "writer", "task": "Use ${{ this }}.", "input": "Said: ${{ steps.a }}"},
            "c": passing("${{ item }}", for_each=["${{ steps.b }}"]),
        },
        flow={"goal": "{{ goal }}"},
    )
    model.script(hostile)
    assert team.run("main", {"text": hostile}).output == {"a": hostile, "b": hostile, "c": [hostile]}
    assert (
        model.requests[0]["user"]
        == f"Goal: {{{{ goal }}}}\n\n<input>\nSaid: {hostile}\n</input>\n\nTask: Use ${{{{ this }}}}."
    )
