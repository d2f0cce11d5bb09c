"""Times the report without its model, whose place is taken by a stand-in that repeats its input."""

import json
import re
import sys
import time
from pathlib import Path
from typing import Any

from langchain_core.language_models import SimpleChatModel
from langchain_core.messages import BaseMessage

from deskwork import Team

INPUT = {"file": "sales.csv", "value": "Quantity * Price", "by": ["Country", "Product"], "period": "2024-11"}


class Repeater(SimpleChatModel):
    @property
    def _llm_type(self) -> str:
        return "repeater"

    def _call(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> str:
        return re.split(r"</?input>", messages[1].text)[1]


team = Team.load(sys.argv[1], models={"default": Repeater()})
started, cpu_started = time.perf_counter(), time.process_time()
run = team.run("report", INPUT)
timed = {"seconds": time.perf_counter() - started, "cpu": time.process_time() - cpu_started}
if run.status != "succeeded":
    sys.exit(run.error or str(run.reviews))
Path("result.json").write_text(json.dumps(timed | {"calls": run.usage.calls, "tokens": run.usage.input_tokens}))
