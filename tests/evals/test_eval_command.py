import json
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest
from forks import command
from projects import write

from deskwork import Team

DOCS = (Path(__file__).parents[2] / "docs/evaluation.md").read_text(encoding="utf-8")
MARKUP = "<script>alert()</script><img src=x>"


def refunded(body):
    amount = re.search(r'"refunded": "([^"]+)"', body["messages"][1]["content"])[1]
    return f"We are sorry, and have refunded {amount}."


@pytest.fixture
def project(tmp_path, endpoint):
    command("init", tmp_path / "shop")
    endpoint.answer = refunded
    models = {"default": endpoint.settings, "small": endpoint.settings | {"name": "small"}}
    return write(tmp_path / "shop", {"deskwork.yaml": json.dumps({"models": models})})


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_a_new_projects_samples_pass_and_then_guard_it_against_a_regression(project, endpoint):
    (first,) = command("-C", project, "eval", "complaint", "--repeats", 2, "--out", "baseline.json", "--json").json

    assert first == json.loads((project / "baseline.json").read_text())
    assert (first["ok"], first["variants"][0]["pass_k"], first["variants"][0]["unattended"]) == (True, [1, 1], 0.25)
    assert not (project / "outputs").exists()

    endpoint.answer = lambda body: refunded(body) if body["model"] == "small" else MARKUP
    (project / "<b>.yaml").write_text("model: small")
    options = ["--baseline", "baseline.json", "--compare", "small", "--compare", "<b>.yaml", "--out", "page.html"]
    printed = command("-C", project, "eval", "complaint", *options, status=1).stdout

    assert "✗ small refund (current, seeds 0, 1)\n  `'24.5' in text` is false" in printed
    assert re.search(r"\ncurrent +4/8 +50% +15% to 85% +50% ", printed)
    assert "small against current: +50.0 points; could be noise (p = 1)." in printed
    assert "REGRESSION against the baseline: -50.0 points" in printed
    page = Page(project / "page.html")
    assert "svg" in page.tags
    assert page.tags.isdisjoint({"script", "img", "b", "link"})
    assert MARKUP in page.text
    assert "Broken: small refund, a lead lowers the refund." in page.text


def test_results_never_overwrite_the_baseline_that_they_are_held_against(tmp_path):
    write(tmp_path, {"baseline.json": "{}"})

    refused = command("-C", tmp_path, "eval", "x", "--baseline", "baseline.json", "--out", "baseline.json", status=2)

    assert "would overwrite baseline.json" in refused.stderr


def test_the_manuals_pytest_suite_replays_saved_runs_in_a_fresh_clone(project, endpoint, tmp_path):
    run = Team.load(project).run("complaint")
    record = Path(command("-C", project, "sample", run.run_id, "--json").json[0]["record"]).relative_to(project)
    clone = shutil.copytree(project, tmp_path / "clone", ignore=shutil.ignore_patterns(".deskwork", "outputs"))
    write(clone, {"test_recorded_runs.py": re.search(r"```python\n(# test_recorded_runs.py.*?)```", DOCS, re.S)[1]})

    pytest_alone = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"]
    suite = subprocess.run(pytest_alone, cwd=clone, capture_output=True, check=False)
    write(clone, {"agents/writer.yaml": "role: Be brief."})
    replayed = command("-C", clone, "replay", record, status=1)

    assert b"1 passed" in suite.stdout, suite.stdout
    assert "step 'reply'" in replayed.stdout
    assert len(endpoint.requests) == 1
    assert not (clone / "outputs").exists()
