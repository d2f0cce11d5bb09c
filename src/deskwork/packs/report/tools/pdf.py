"""The report as a PDF, typeset by Typst from templates/report.typ."""

import json
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from deskwork import ToolError

from .words import TEMPLATES


def as_pdf(parts: dict[str, Any]) -> bytes:
    try:
        import typst
        from noto_cjk_sans_otc import FONT_PATH  # type: ignore[import-untyped]
    except ImportError:
        fix = 'in the deskwork checkout, run: pip install ".[pdf]", then resume the run'
        raise ToolError("a PDF needs the `pdf` extra", fix) from None
    # The report goes in as data, so none of its text is read as Typst markup.
    inputs = {"report": json.dumps(to_jsonable_python(parts))}
    return typst.compile(TEMPLATES / "report.typ", font_paths=[Path(str(FONT_PATH)).parent], sys_inputs=inputs)
