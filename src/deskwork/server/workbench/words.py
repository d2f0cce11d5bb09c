"""The workbench's own words, in the reader's language."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from fastapi import Request
from ruamel.yaml import YAML

LANGUAGES = ("en", "zh")


class Words:
    def __init__(self, language: str) -> None:
        self.language = language
        file = Path(__file__).parent / "messages" / f"{language}.yaml"
        self.messages = dict(_flat(YAML(typ="safe").load(file)))

    def __call__(self, key: str, /, **parts: Any) -> str:
        """With `n=1`, the message KEY_one is used if the language has it."""
        singular = self.messages.get(f"{key}_one") if parts.get("n") == 1 else None
        return (singular or self.messages[key]).format(**parts)

    def named(self, group: str, name: str) -> str:
        """The word for a status, a kind or the like. One that has none is shown by its name."""
        return self.messages.get(f"{group}.{name}") or label(name)

    def duration(self, seconds: float) -> str:
        for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
            if seconds >= 1.5 * size:
                return self(f"unit.{unit}", n=round(seconds / size))
        return self("unit.seconds", n=f"{seconds:.{1 if seconds < 10 else 0}f}")


def _flat(messages: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, message in messages.items():
        yield from _flat(message, f"{prefix}{key}.") if isinstance(message, dict) else [(prefix + key, message)]


def label(name: str) -> str:
    """`order_id` as "Order ID". A key that does not look like a programmer's may be data, and stays as it is."""
    if not re.fullmatch(r"[a-z]+(_[a-z]+)*", name):
        return name
    return re.sub(r"(?i)\b(id|url|html|pdf|sku)\b", lambda word: word[0].upper(), name.replace("_", " ").capitalize())


words_in = cache(Words)


def words_for(request: Request) -> Words:
    wanted = [request.cookies.get("deskwork-language", ""), *request.headers.get("accept-language", "").split(",")]
    return words_in(next((code for tag in wanted if (code := tag.strip()[:2].lower()) in LANGUAGES), LANGUAGES[0]))
