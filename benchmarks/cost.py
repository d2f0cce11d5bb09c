"""What the cost measures save on a day of made-up support tickets, and whether the embedded model loses accuracy.

Run: python benchmarks/cost.py [TICKETS]             deskwork's real prompts, sent to a simulated provider
     python benchmarks/cost.py --embedded [TICKETS]  accuracy, with the embedded models
"""

import json
import random
import re
import sys
from collections import Counter
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

from deskwork import Agent, Flow, Team

MEASURES = ("cache", "summariser", "cheap model first", "prefix cache")
PRICES = {
    "default": {"input": 2.0, "cached_input": 0.5, "output": 8.0},
    "small": {"input": 0.4, "cached_input": 0.1, "output": 1.6},
}
REPEATS, LONG_THREADS = 0.2, 0.15
LARGE_FAULTS, SMALL_FAULTS = 0.05, 0.25
BYTES_A_TOKEN, SHORTEST_PREFIX, PREFIX_BLOCK = 4, 1024, 128

GOODS = ["teapot", "kettle", "lamp", "rug", "blanket", "mirror", "vase", "clock", "chair", "shelf", "basket", "candle"]
FAULTS = ["arrived cracked", "has a part missing", "is the wrong colour", "never arrived", "stopped working"]
POLICY = "\n".join(
    f"{good.title()}s may be returned within {14 + 2 * number} days if they are unused and in their packaging. "
    "If one is damaged on arrival, ask for a photograph, and offer a replacement before a refund. We pay the postage "
    "when the fault is ours, and the customer pays it otherwise. Refunds go to the card that was used, after the "
    "warehouse has looked at the item. Never promise a date of delivery, and "
    "pass any report of an injury to a team lead at once."
    for number, good in enumerate(GOODS)
)


def tickets(count: int) -> list[dict[str, str]]:
    """Repeats are common questions, word for word. Every other ticket is about an order of its own."""
    chance, made = random.Random(1), []
    for number in range(count):
        good, kind = chance.choice(GOODS), number / count
        if kind < REPEATS:
            made.append({"message": f"How long do I have to return a {chance.choice(GOODS[:4])}?"})
            continue
        message = (
            f"Hello, the {good} from order {1000 + number} {chance.choice(FAULTS)}. I paid {20 + number}.50 for it."
        )
        letters = chance.randint(40, 80) if kind < REPEATS + LONG_THREADS else chance.randint(0, 3)
        thread = [
            f"{'Customer' if turn % 2 else 'Shop'}, letter {turn + 1} on order {1000 + number}: thank you for writing. "
            f"As was said before, the {good} {chance.choice(FAULTS)}, and we are waiting for word from the carrier, "
            "who has been asked again. Please keep the packaging until then. Kind regards."
            for turn in range(letters)
        ]
        made.append({"message": message, "thread": "\n".join(thread)})
    chance.shuffle(made)
    return made


class Provider(BaseChatModel):
    """Knows nothing. It gives replies of a usual length, a share of them with a made-up figure, and counts tokens."""

    model_name: str
    faults: float
    caches_prefixes: bool
    seen: set[str] = Field(default_factory=set)

    @property
    def _llm_type(self) -> str:
        return "simulated"

    def _generate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        prompt = "\n".join(message.text for message in messages)
        text = self._reply(messages)
        read, written = len(prompt) // BYTES_A_TOKEN, len(text) // BYTES_A_TOKEN
        starts = {
            sha256(prompt[: tokens * BYTES_A_TOKEN].encode()).hexdigest(): tokens
            for tokens in range(SHORTEST_PREFIX, read + 1, PREFIX_BLOCK)
        }
        cached = max((tokens for start, tokens in starts.items() if start in self.seen), default=0)
        self.seen.update(starts if self.caches_prefixes else ())
        usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
        reply = AIMessage(text, usage_metadata=usage | {"input_token_details": {"cache_read": cached}})
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _reply(self, messages: list[BaseMessage]) -> str:
        job, task = messages[0].text, messages[1].text
        if "You condense" in job:
            return "They have written to each other about it. " * (int(re.search(r"(\d+) words", task)[1]) // 8)
        if "You review" in job:
            return '{"findings": []}'
        # The same tickets are the hard ones in every configuration.
        ticket = re.search(r'"message": "(.*?)"', task)[1]
        faulty = len(messages) == 2 and random.Random(job[:20] + ticket).random() < self.faults
        if "You sort" in job:
            return json.dumps({"topic": "unheard of" if faulty else "returns", "urgent": False})
        return "We are sorry to hear of this, and will put it right. " * 9 + "We will pay $98,765." * faulty


def team_with(measures: set[str], folder: str, small_faults: float) -> Team:
    models = {"model": "small", "stronger_model": "default"} if "cheap model first" in measures else {}
    keys = {"input": "${{ input }}", "cache": 86400 if "cache" in measures else None}
    summarise = {"over": 800, "model": "small"} if "summariser" in measures else None
    topic = {"topic": {"enum": ["returns", "delivery", "other"]}, "urgent": {"type": "boolean"}}
    agents = [
        Agent(name="triage", role="You sort tickets.", output_schema={"properties": topic}, **models),
        Agent(name="writer", role="You answer customers.", files=["policy.md"], **models),
        Agent(name="reviewer", role="You review replies.", files=["policy.md"]),
    ]
    reply = {"agent": "writer", "task": "Answer the ticket.", "check": {"facts": True, "critic": "reviewer"}}
    steps = {
        "triage": {"agent": "triage", "task": "Sort the ticket.", **keys, "input": {"message": "${{ input.message }}"}},
        "reply": reply | keys | {"summarise": summarise},
    }
    settings = {name: {"base_url": "http://localhost", "name": name, "price": price} for name, price in PRICES.items()}
    Path(folder, "policy.md").write_text(POLICY)
    Path(folder, "deskwork.yaml").write_text(json.dumps({"models": settings}))
    providers = {
        name: Provider(model_name=name, faults=faults, caches_prefixes="prefix cache" in measures)
        for name, faults in {"default": LARGE_FAULTS, "small": small_faults}.items()
    }
    return Team.load(folder, agents=agents, flows=[Flow(name="ticket", steps=steps)], models=providers)


def cost(measures: set[str], work: list[dict[str, str]], small_faults: float = SMALL_FAULTS) -> tuple[float, int]:
    with TemporaryDirectory() as folder:
        team = team_with(measures, folder, small_faults)
        runs = [team.run("ticket", ticket) for ticket in work]
    assert {run.status for run in runs} == {"succeeded"}
    return sum(run.usage.cost for run in runs), sum(run.usage.calls for run in runs)


def compare_costs(count: int) -> None:
    work = tickets(count)
    plain, calls = cost(set(), work)
    print(f"{'none':<48}{calls:>5} calls  ${plain:.3f}", flush=True)
    rows = {f"only {name}": ({name}, SMALL_FAULTS) for name in MEASURES} | {"all": (set(MEASURES), SMALL_FAULTS)}
    rows |= {f"all but {name}": (set(MEASURES) - {name}, SMALL_FAULTS) for name in MEASURES}
    rows["all, and the small model fails 3 drafts in 4"] = (set(MEASURES), 0.75)
    for name, (measures, small_faults) in rows.items():
        paid, calls = cost(measures, work, small_faults)
        print(f"{name:<48}{calls:>5} calls  ${paid:.3f}  {paid / plain:.0%}", flush=True)


def claims(count: int) -> list[tuple[str, dict[str, float]]]:
    """Messages with a right answer. One in five is a repeat, and one in six is long."""
    chance, made = random.Random(2), []
    for number in range(count):
        good, order, amount = chance.choice(GOODS), chance.randint(1000, 9999), chance.randint(20, 300)
        wordings = [
            f"The {good} from order {order} {chance.choice(FAULTS)}. Please refund my {amount} pounds.",
            f"I want {amount} pounds back for the {good}, not the 5 that you offered. It was order {order}.",
            f"订单{order}的商品坏了，请退还{amount}元。",
        ]
        chatter = "I have shopped with you for years and have always been pleased, and so have my neighbours. " * 4
        message = chatter * (number % 6 == 3) + wordings[number % 3]
        made.append(chance.choice(made) if number % 5 == 4 else (message, {"order": order, "amount": amount}))
    return made


def accuracy(count: int, *, measures: bool) -> None:
    fields = {"order": {"type": "integer"}, "amount": {"type": "integer"}}
    schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    rules = [
        {
            "fail_if": "output.values() | map('string') | reject('in', input) | list != []",
            "problem": "Copy the numbers.",
        },
        {"fail_if": "output.order == output.amount", "problem": "The order's number is not the amount."},
    ]
    models = {
        name: {"local": f"HuggingFaceTB/SmolLM2-{size}-Instruct"}
        for name, size in {"default": "1.7B", "small": "360M"}.items()
    }
    agent = {"model": "small", "stronger_model": "default"} if measures else {}
    step = {"cache": 86400, "summarise": {"over": 100}} if measures else {}
    clerk = Agent(name="clerk", role="You read refund claims.", output_schema=schema, max_tokens=40, **agent)
    read = {"agent": "clerk", "task": "Give the order number and the amount claimed.", "input": "${{ input }}"}
    flow = Flow(name="claim", steps={"read": read | {"check": {"rules": rules}} | step})
    ends, calls = Counter[str](), Counter[str]()
    with TemporaryDirectory() as folder:
        team = Team(root=folder, agents=[clerk], flows=[flow], models=models, limits={"send_backs": 1})
        for message, expected in claims(count):
            run = team.run("claim", message, seed=1)
            end = "right" if run.output == {"read": expected} else "wrong" if run.output else run.status
            ends[end] += 1
            calls.update(call["name"].split("-")[1] for call in team.trace(run.run_id) if call["kind"] == "model")
            print(f"  {end}: {run.steps['read'].output} for {message[-90:]}", file=sys.stderr, flush=True)
    print(f"measures {'on' if measures else 'off'}: {dict(ends)}; calls {dict(calls)}", flush=True)


if __name__ == "__main__":
    number = next((int(word) for word in sys.argv[1:] if word.isdecimal()), None)
    if "--embedded" in sys.argv:
        for measures in (False, True):
            accuracy(number or 12, measures=measures)
    else:
        compare_costs(number or 100)
