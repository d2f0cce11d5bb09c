"""Runs single tools as the steps of a real project."""

import json

from deskwork import Team, tool


class Project:
    def __init__(self, root):
        self.root = root
        self.settings = {}
        self.tools = []
        self._arguments = {}
        (root / "flows").mkdir(parents=True, exist_ok=True)

    def arguments(self) -> dict:
        """Stands for a model. A file that the user names in a run's input may be read anywhere, and these may not."""
        return self._arguments

    def team(self, **flows):
        (self.root / "deskwork.yaml").write_text(json.dumps(self.settings))
        for name, flow in flows.items():
            (self.root / "flows" / f"{name}.yaml").write_text(json.dumps(flow))
        return Team.load(self.root, tools=[tool(effect="read")(self.arguments), *self.tools])

    def run(self, name, /, **arguments):
        self._arguments = arguments
        steps = {"given": {"tool": "arguments"}, "call": {"tool": name, "input": "${{ steps.given }}"}}
        return self.team(one={"steps": steps, "output": "${{ steps.call }}"}).run("one")

    def result(self, name, /, **arguments):
        run = self.run(name, **arguments)
        assert run.status == "succeeded", run
        return run.output

    def refusal(self, name, /, **arguments):
        """The error of a call that is known to have done nothing."""
        run = self.run(name, **arguments)
        assert run.status == "failed", run
        return run.steps["call"].error

    def doubt(self, name, /, **arguments):
        """What a person is told about a call that may have happened."""
        run = self.run(name, **arguments)
        assert [review.reason for review in run.reviews] == ["unknown_outcome"], run
        return str(run.reviews[0])
