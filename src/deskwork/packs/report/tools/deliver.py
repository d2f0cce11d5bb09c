"""The last step: writes the report as Markdown and as one self-contained page."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from deskwork import ToolContext, tool, verify

from .outline import Outline
from .words import TEMPLATES, Words

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|#~$&!]|^[-+=]|(?<=\w):(?=//)|(?<=www)\.")


@tool(effect="idempotent")
def deliver_report(
    file: str, language: str, outline: Outline, summary: str, texts: list[str], charts: list[str], context: ToolContext
) -> dict[str, str]:
    """Write report.md with its charts, and report.html, into the run's folder."""
    sections = [
        {**dict(section), "text": text, "pieces": list(_traced(text, section.facts)), "svg": svg}
        for section, text, svg in zip(outline.sections, texts, charts, strict=True)
    ]
    facts = [fact for section in outline.sections for fact in section.facts]
    parts = {
        **dict(outline),
        "sections": sections,
        "summary": {"text": summary, "pieces": list(_traced(summary, facts))},
        "file": Path(file).name,
        "language": language,
        "say": Words(language).say,
    }
    page = Environment(autoescape=True, **_options()).get_template("report.html.j2")
    markdown = Environment(finalize=_as_markdown_text, **_options()).get_template("report.md.j2")
    files = {f"chart-{number}.svg": svg for number, svg in enumerate(charts, 1)}
    files |= {"report.md": markdown.render(parts), "report.html": page.render(parts)}
    context.output_dir.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        unfinished = context.output_dir / f".{name}.part"
        unfinished.write_text(content, encoding="utf-8")
        unfinished.replace(context.output_dir / name)
    return {"html": str(context.output_dir / "report.html"), "markdown": str(context.output_dir / "report.md")}


def _options() -> dict[str, Any]:
    loader = FileSystemLoader(TEMPLATES)
    return {"loader": loader, "undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}


def _traced(text: str, facts: list[str]) -> Iterator[dict[str, Any]]:
    """The text in pieces, where each figure is a piece with its evidence."""
    position = 0
    for figure in sorted(verify(text, " ".join(facts)).figures, key=lambda figure: figure.start):
        if figure.start >= position:
            yield {"text": text[position : figure.start], "evidence": None}
            yield {"text": text[figure.start : figure.end], "evidence": figure.evidence, "confirmed": figure.ok}
            position = figure.end
    yield {"text": text[position:], "evidence": None}


def _as_markdown_text(value: object) -> str:
    line = _MARKDOWN_SIGNS.sub(r"\\\g<0>", " ".join(str(value).split()))
    # A sign before a digit starts no list, and a number before a point and a space does.
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", re.sub(r"^\\([-+])(?=[^\s-])", r"\1", line))
