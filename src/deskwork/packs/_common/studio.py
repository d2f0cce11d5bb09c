"""The project's flows as graphs for `langgraph dev`. List a new flow in langgraph.json too."""

from pathlib import Path

from deskwork import Team

_team = Team.load(Path(__file__).parent)
globals().update({name: _team.graph(name) for name in _team.flows})
