"""`init`: a working project, from a pack."""

import json
from pathlib import Path

from deskwork.errors import InputError, nearest
from deskwork.spec.agent import Agent
from deskwork.spec.base import Spec
from deskwork.spec.flow import Flow
from deskwork.spec.project import SETTINGS_FILE
from deskwork.spec.settings import Settings

PACKS = Path(__file__).parent.parent / "packs"
_COMMON = PACKS / "_common"
_SCHEMAS: dict[str, tuple[str, type[Spec]]] = {
    "agents": ("agent", Agent),
    "flows": ("flow", Flow),
    SETTINGS_FILE: ("deskwork", Settings),
}


def create_project(folder: Path, pack: str) -> list[str]:
    """Writes nothing if that would overwrite a file. Gives the names of the project's flows."""
    packs = [path.name for path in PACKS.glob("[!_]*")]
    if pack not in packs:
        raise InputError(f"there is no pack {pack!r}", nearest(pack, packs))
    files = _files(_COMMON) | _files(PACKS / pack)
    flows = [Path(name).stem for name in files if name.startswith("flows/")]
    files = {name: _schema_line(name) + content for name, content in files.items()}
    files[".gitignore"] = files.pop("gitignore")
    files["langgraph.json"] = _json({"dependencies": ["."], "graphs": {flow: f"./studio.py:{flow}" for flow in flows}})
    files |= {f".schemas/{name}.json": _json(_editor_schema(spec)) for name, spec in _SCHEMAS.values()}
    # A repository that was just made may have these two already, and they are not needed to run.
    files = {
        name: text
        for name, text in files.items()
        if name not in (".gitignore", "README.md") or not (folder / name).exists()
    }
    if taken := [name for name in files if (folder / name).exists()]:
        raise InputError(f"{folder} already has {taken[0]}, so nothing was written", "choose a new or empty folder")
    try:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}") from None
    return flows


def _files(top: Path) -> dict[str, bytes]:
    found = (path for path in sorted(top.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(top).as_posix(): path.read_bytes() for path in found}


def _schema_line(name: str) -> bytes:
    top = name.partition("/")[0]
    if top not in _SCHEMAS or not name.endswith(".yaml"):
        return b""
    return f"# yaml-language-server: $schema={'../' * name.count('/')}.schemas/{_SCHEMAS[top][0]}.json\n".encode()


def _editor_schema(spec: type[Spec]) -> dict[str, object]:
    schema = spec.model_json_schema()
    # In a project the name comes from the file.
    required = [key for key in schema.get("required", []) if key != "name"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "required": required}


def _json(value: object) -> bytes:
    return json.dumps(value, indent=2).encode() + b"\n"
