"""What a check says about a draft."""

from collections.abc import Iterable
from typing import Literal, NotRequired

from typing_extensions import TypedDict

Severity = Literal["P0", "P1", "P2"]
Aspect = Literal["completeness", "consistency", "compliance"]


class Finding(TypedDict):
    severity: Severity
    check: Aspect
    location: str
    problem: str
    suggestion: str
    step: NotRequired[str]
    """The earlier step that it is addressed to."""


def blocks(findings: Iterable[Finding]) -> bool:
    """P0 and P1 send a draft back. P2 is only recorded."""
    return any(finding["severity"] != "P2" for finding in findings)
