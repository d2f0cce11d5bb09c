import pytest


@pytest.fixture
def team(make_team, endpoint):
    agents = {"writer": {"role": "You write.", "tools": ["calculate"]}}
    models = {"default": endpoint.settings | {"tool_calls": "json"}}
    return make_team({"work": {"agent": "writer"}}, agents=agents, models=models)


def test_the_answer_is_one_more_tool_until_there_is_a_result(team, endpoint):
    endpoint.script({"tool": "answer", "arguments": {"text": "Hello."}})

    assert team.run("main").output == {"work": "Hello."}
    assert '{"tool": "answer"' in endpoint.requests[0]["messages"][0]["content"]


def test_a_model_is_told_of_its_calls_and_not_shown_them_to_copy(team, endpoint):
    calls = [{"tool": "calculate", "arguments": {"expression": sum_}} for sum_ in ("6*7", "42+1")]
    endpoint.script(*calls, {"answer": "It is 43."})

    assert team.run("main").output == {"work": "It is 43."}
    system, user = endpoint.requests[2]["messages"]
    assert '{"tool": "answer"' not in system["content"]
    assert 'You called calculate with {"expression": "6*7"}. It gave:\n{"value": 42' in user["content"]
    assert 'You called calculate with {"expression": "42+1"}. It gave:\n{"value": 43' in user["content"]
