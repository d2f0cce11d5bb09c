"""The last step: writes the report as Markdown, as one self-contained page and, if asked, as a PDF."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from deskwork import ToolContext, tool, verify

from .outline import Outline, Section
from .pdf import as_pdf
from .words import TEMPLATES, Words

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|#~$&!]|^[-+=]|(?<=\w):(?=//)|(?<=www)\.")


@tool(effect="idempotent")
def deliver_report(
    file: str, language: str, outline: Outline, texts: list[str], charts: list[str], pdf: bool, context: ToolContext
) -> dict[str, str]:
    """Write report.md with its charts, report.html and perhaps report.pdf into the run's folder."""
    labels = {row[0] for section in outline.sections for row in section.table.rows}
    sections: list[dict[str, Any]] = []
    for section, written, svg in zip(outline.sections, texts, charts, strict=True):
        # A small model sometimes leaves a stray tag of its prompt's in the text.
        text = re.sub(r"</?(input|output)>", "", written).strip()
        # The first text opens the report, and also draws on the first breakdown.
        pieces = list(_traced(text, [section] if sections else outline.sections[:2], labels))
        sections.append({**dict(section), "text": text, "pieces": pieces, "svg": svg})
    say = Words(language).say
    parts = {**dict(outline), "sections": sections, "file": Path(file).name, "language": language}
    page = Environment(autoescape=True, **_options()).get_template("report.html.j2")
    markdown = Environment(finalize=_as_markdown_text, **_options()).get_template("report.md.j2")
    files = {f"chart-{number}.svg": svg.encode() for number, svg in enumerate(charts, 1)}
    files["report.md"] = markdown.render(parts, say=say).encode()
    files["report.html"] = page.render(parts, say=say).encode()
    if pdf:
        labels_in_pdf = {name: say(name, file=parts["file"]) for name in ("source", "quality", "how", "unconfirmed")}
        files["report.pdf"] = as_pdf({**parts, "labels": labels_in_pdf})
    context.output_dir.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        unfinished = context.output_dir / f".{name}.part"
        unfinished.write_bytes(content)
        unfinished.replace(context.output_dir / name)
    kinds = {"html": "report.html", "markdown": "report.md", "pdf": "report.pdf"}
    paths = {kind: str(context.output_dir / name) for kind, name in kinds.items() if name in files}
    return {"title": outline.title, "summary": "\n\n".join([sections[0]["text"], *outline.warnings]), **paths}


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
