"""The tools that come with deskwork. Each is imported when a project first names it."""

from importlib import import_module

from deskwork.tools.definition import Tool

MODULES: dict[str, str] = {
    "chart": "charts",
    "describe_table": "tables",
    "query_table": "tables",
}


def builtin(name: str) -> Tool:
    found: Tool = getattr(import_module(f"{__name__}.{MODULES[name]}"), name)
    return found
