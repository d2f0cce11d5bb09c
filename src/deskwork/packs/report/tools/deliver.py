"""The last step: writes the report as Markdown and as one self-contained page."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from deskwork import ToolContext, tool, verify

from .outline import Outline, Section
from .words import TEMPLATES, Words

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|#~$&!]|^[-+=]|(?<=\w):(?=//)|(?<=www)\.")


@tool(effect="idempotent")
def deliver_report(
    file: str, language: str, outline: Outline, texts: list[str], charts: list[str], context: ToolContext
) -> dict[str, str]:
    """Write report.md with its charts, and report.html, into the run's folder."""
    labels = {row[0] for section in outline.sections for row in section.table.rows}
    sections: list[dict[str, Any]] = []
    for section, written, svg in zip(outline.sections, texts, charts, strict=True):
        # A small model sometimes answers <input> with <output>.
        text = re.sub(r"</?(input|output)>", "", written).strip()
        # The first text opens the report, and also draws on the first breakdown.
        pieces = list(_traced(text, [section] if sections else outline.sections[:2], labels))
        sections.append({**dict(section), "text": text, "pieces": pieces, "svg": svg})
    parts = {
        **dict(outline),
        "sections": sections,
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


def _traced(text: str, sections: list[Section], labels: set[str]) -> Iterator[dict[str, Any]]:
    """The text in pieces, where each figure is a piece with its evidence."""
    # The digits in "March 2024" or "Set of 6 tins" are part of a name, and need no tracing.
    names = [found.span() for label in labels for found in re.finditer(re.escape(label), text)]
    facts = [fact for section in sections for fact in section.facts]
    position = 0
    for figure in verify(text, [section.source for section in sections]).figures:
        if figure.ok and any(start <= figure.start and figure.end <= end for start, end in names):
            continue
        stated = re.compile(rf"(?<![\d.,]){re.escape(figure.text)}(?![.,]?\d)")
        workings = [fact.working for fact in facts if figure.ok and stated.search(fact.text)]
        evidence = "\n".join([figure.evidence, *workings])
        yield {"text": text[position : figure.start], "evidence": None}
        yield {"text": text[figure.start : figure.end], "evidence": evidence, "confirmed": figure.ok}
        position = figure.end
    yield {"text": text[position:], "evidence": None}


def _as_markdown_text(value: object) -> str:
    line = _MARKDOWN_SIGNS.sub(r"\\\g<0>", " ".join(str(value).split()))
    # A sign before a digit starts no list, and a number before a point and a space does.
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", re.sub(r"^\\([-+])(?=[^\s-])", r"\1", line))
