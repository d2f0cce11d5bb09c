"""A small project for the tests of the service. Its tools leave marks in files, and wait for files to appear."""

import json
from base64 import b64encode

from projects import write

WEBHOOK_SECRET = "whsec_" + b64encode(b"only for tests, only for tests..").decode()
FILES = {
    "tools/desk.py": '''
        import logging
        import time
        from pathlib import Path

        from deskwork import ToolError, tool


        def _mark(file, text):
            with Path(file).open("a", encoding="utf-8") as marks:
                marks.write(f"{text}\\n")


        @tool
        def pay(name: str) -> str:
            """Writes to the ledger."""
            _mark("ledger", name)
            logging.getLogger("shop").warning("paid")
            return f"paid {name}"


        @tool(effect="read")
        def gate(name: str) -> str:
            """Waits until it is let through."""
            _mark("arrivals", name)
            while not (Path(f"open-{name}").exists() or Path("open").exists()):
                time.sleep(0.02)
            return name


        @tool(effect="read")
        def fragile() -> str:
            """Fails until it is mended."""
            if not Path("mended").exists():
                raise ToolError("it is broken")
            return "whole"
    ''',
    "agents/writer.yaml": "role: You write.",
    "agents/cashier.yaml": "{role: You pay., tools: [pay]}",
    "flows/pay.yaml": """
        input_schema: {type: object, properties: {name: {type: string}}, required: [name]}
        steps:
          pay: {tool: pay, input: {name: "${{ input.name }}"}}
        output: ${{ steps.pay }}
    """,
    "flows/refund.yaml": """
        steps:
          approval: {human: leads, task: "Pay this?", input: {name: "${{ input.name }}"}}
          pay: {tool: pay, input: "${{ steps.approval }}"}
        output: ${{ steps.pay }}
    """,
    "flows/gated.yaml": """
        steps:
          gate: {tool: gate, input: {name: "${{ input.name }}"}}
          pay: {tool: pay, input: {name: "${{ steps.gate }}"}}
    """,
    "flows/fragile.yaml": "steps: {only: {tool: fragile}}",
    "flows/reply.yaml": """
        steps:
          reply:
            agent: writer
            input: ${{ input }}
            check: {rules: [{fail_if: "'guarantee' in text"}]}
    """,
}


def office(folder, endpoint=None, files=None, **settings):
    model = endpoint.settings if endpoint else {"base_url": "http://unused.invalid/v1", "name": "never-called"}
    settings = {"models": {"default": model | {"price": {"input": 1000, "output": 2000}}}} | settings
    return write(folder, FILES | {"deskwork.yaml": json.dumps(settings)} | (files or {}))


def lines(file):
    return file.read_text("utf-8").splitlines() if file.exists() else []
