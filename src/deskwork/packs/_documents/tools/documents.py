"""The project's rules and fixed wording as data for its flows, and Markdown documents from its templates."""

import re
from pathlib import Path
from typing import Any, Literal

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from deskwork import ToolContext, ToolError, tool

PROJECT = Path(__file__).parent.parent
Language = Literal["en", "zh"]
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|#~$&!@]|^[-+=]|(?<=\w):(?=//)|(?<=www)\.")


@tool(effect="read")
def read_rules() -> dict[str, Any]:
    """Read rules.yaml. As a step's result, the rules that a run went by are in its record."""
    return _read("rules.yaml")


@tool(effect="read")
def wording(text: str, language: Language | None = None) -> dict[str, Any]:
    """Give the fixed wording in `language`, or else in the language of `text`."""
    characters, words = len(re.findall(r"[\u4e00-\u9fff]", text)), len(re.findall(r"[A-Za-z]{2,}", text))
    language = language or ("zh" if characters > words else "en")
    return {"language": language, **_read(f"templates/{language}.yaml")}


@tool(effect="idempotent")
def write_document(name: str, language: Language, content: dict[str, Any], context: ToolContext) -> str:
    """Fill in templates/NAME.md.j2, save it in the run's folder, and give its path. Values stay text, unless `safe`."""
    templates = Environment(
        loader=FileSystemLoader(PROJECT / "templates"),
        undefined=StrictUndefined,
        finalize=_as_markdown_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    text = templates.get_template(f"{name}.md.j2").render(content, say=_read(f"templates/{language}.yaml"))
    path = context.path(str(context.output_dir / f"{name}.md"), write=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    unfinished.write_text(text, encoding="utf-8")
    return str(unfinished.replace(path))


def _read(name: str) -> dict[str, Any]:
    try:
        content = YAML(typ="safe").load(PROJECT / name)
    except (OSError, YAMLError) as error:
        raise ToolError(f"{name} cannot be read: {error}", "save it as valid YAML, in UTF-8") from None
    if not isinstance(content, dict):
        raise ToolError(f"{name} has to hold keys and their values")
    return content


def _as_markdown_text(value: object) -> str:
    if isinstance(value, Markup):
        return value
    line = _MARKDOWN_SIGNS.sub(r"\\\g<0>", " ".join(str(value).split()))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", line)
