"""Replies as real endpoints send them."""

import pytest
from endpoint import Raw, completion, tool_call

from deskwork import tool

SCHEMA = {"type": "object", "properties": {"note": {"type": "string"}}, "required": ["note"]}


@pytest.fixture
def made():
    return []


@pytest.fixture
def ask(make_team, endpoint, made):
    @tool
    def refund(amount: int = 0) -> str:
        made.append(amount)
        return f"paid {amount}"

    def run(*replies, schema=None, step=None, **settings):
        endpoint.script(*replies)
        run.team = make_team(
            {"work": {"agent": "clerk"} | (step or {})},
            agents={"clerk": {"role": "You settle.", "tools": ["refund"], "output_schema": schema}},
            models={"default": endpoint.settings | settings},
            tools=[refund],
        )
        return run.team.run("main")

    return run


def calling(*wanted, finish="tool_calls", **message):
    return completion(None, finish, tool_calls=list(wanted), **message)


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"note": "use ```x``` 好"}\n```\nI left out {braces} and {"a": 1}.',
        'Here it is:\n```\n{"note": "use ```x``` 好"}\n```',
        '结果：{"note": "use ```x``` 好"}',
        '<think>\n\n</think>\n\n{"note": "use ```x``` 好"}',
        '<think>Maybe {"note": "no"}?</think>```json\n{"note": "use ```x``` 好"}\n```',
        'The template opened the tag. {"note": "no"}\n</think>\n\n{"note": "use ```x``` 好"}',
        '\ufeff{"note": "use ```x``` 好"}',
    ],
)
def test_json_is_found_in_fences_prose_and_after_reasoning_without_a_retry(ask, text):
    assert ask(text, schema=SCHEMA).output == {"work": {"note": "use ```x``` 好"}}


@pytest.mark.parametrize("text", ['{"note": "a"}\n{"note": "b"}', '{"outer":\n{"note": "a"}', "note: a"])
def test_json_that_is_ambiguous_or_broken_is_sent_back(ask, text):
    assert ask(text, {"note": "c"}, schema=SCHEMA).output == {"work": {"note": "c"}}


@pytest.mark.parametrize(
    "reply",
    [
        completion("<think>Hmm.</think>Hello."),
        completion("Hello.", reasoning_content="Hmm."),
        completion("Hello.", reasoning="Hmm."),
    ],
)
def test_reasoning_is_recorded_and_kept_out_of_the_output(ask, reply):
    run = ask(reply)
    assert (run.output, ask.team.trace(run.run_id)[0]["result"]["reasoning"]) == ({"work": "Hello."}, "Hmm.")


@pytest.mark.parametrize(
    ("provider", "reasoning", "sent_back"),
    [
        (None, "Hmm.", "Hmm."),
        (None, None, None),
        ("deepseek", "Hmm.", "Hmm."),
        ("deepseek", None, ""),
        ("azure", "Hmm.", None),
    ],
)
def test_reasoning_goes_back_with_tool_results_where_it_is_wanted(ask, endpoint, provider, reasoning, sent_back):
    ask(calling(tool_call("refund", {}), reasoning_content=reasoning), "Done.", provider=provider)
    turn = endpoint.requests[1]["messages"][2]
    assert turn.pop("reasoning_content", None) == sent_back
    assert sorted(turn) == ["content", "role", "tool_calls"]


@pytest.mark.parametrize("ids", [("", ""), ("same", "same"), (None, None)])
def test_each_result_is_paired_with_its_call_whatever_ids_came(ask, endpoint, ids):
    ask(calling(tool_call("refund", {"amount": 1}, ids[0]), tool_call("refund", {"amount": 2}, ids[1])), "Done.")
    turn, *results = endpoint.requests[1]["messages"][2:]
    asked = {call["id"]: call["function"]["arguments"] for call in turn["tool_calls"]}
    paired = [(asked[result["tool_call_id"]], result["content"]) for result in results]
    assert paired == [('{"amount": 1}', "paid 1"), ('{"amount": 2}', "paid 2")]


@pytest.mark.parametrize("arguments", ['{"amount": 5', "{'amount': 5}", "[5]", '"5"', "null", "[" * 200 + "]" * 200])
def test_a_call_whose_arguments_are_not_an_object_is_not_made_and_its_neighbour_is(ask, endpoint, made, arguments):
    run = ask(calling(tool_call("refund", arguments), tool_call("refund", {"amount": 2})), "Done.")
    assert (run.status, made) == ("succeeded", [2])
    assert "not a valid JSON object" in endpoint.requests[1]["messages"][3]["content"]


def test_arguments_may_come_as_an_object_or_be_left_out(ask, made):
    ask(calling({"function": {"name": "refund", "arguments": {"amount": 4}}}, tool_call("refund", "")), "Done.")
    assert made == [4, 0]


@pytest.mark.parametrize("arguments", ['{"amount": 12', '{"amount": 1}'])
def test_a_cut_off_call_is_never_made_and_truncation_is_named(ask, endpoint, made, arguments):
    run = ask(*[calling(tool_call("refund", arguments), finish="length")] * 4)
    assert (made, run.reviews[0].reason) == ([], "send_backs")
    assert "truncated" in run.reviews[0].findings[0]["problem"]
    assert "truncated" in endpoint.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize("finish", ["length", "insufficient_system_resource", "aborted"])
def test_a_cut_off_text_is_not_a_result(ask, finish):
    assert ask(completion("The total is 12", finish), "Whole.").output == {"work": "Whole."}


@pytest.mark.parametrize("content", [None, " \n", "<think>Still thinking"])
def test_an_empty_reply_is_tried_a_bounded_number_of_times_and_never_passed_on(ask, content):
    run = ask(*[completion(content)] * 4, "At last.")
    assert (run.output, run.reviews[0].step, run.steps["work"].to) == (None, "work", "clerk")
    assert ask.team.resume(run.run_id, {"type": "retry"}).output == {"work": "At last."}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(completion(None, refusal="I will not."), "I will not."), (completion(None, "content_filter"), "content filter")],
)
def test_a_refusal_stops_the_step_at_once_with_its_text(ask, reply, cause):
    run = ask(reply, schema=SCHEMA, step={"retries": 3})
    assert (run.status, run.usage.calls) == ("failed", 1)
    assert cause in run.error


def test_blank_lines_parts_and_odd_usage_are_read(ask):
    body = b"""\n\n\n{"choices": [{"message": {"content": [{"type": "text", "text": "Hello."}]}}],
        "usage": {"prompt_tokens": 7, "completion_tokens": 2, "total_tokens": 30, "prompt_tokens_details": null}}"""
    run = ask(Raw(200, body))
    assert (run.output, run.usage.input_tokens, run.usage.output_tokens) == ({"work": "Hello."}, 7, 23)
