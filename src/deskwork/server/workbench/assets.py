"""Styles, scripts and the icon. Their address changes with their content, so a browser fetches each only once."""

from functools import cache
from hashlib import sha256
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

router = APIRouter(include_in_schema=False)
_FOLDER = Path(__file__).parent / "static"
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@cache
def _files() -> dict[str, bytes]:
    single = {file.name: file.read_bytes() for file in sorted([*_FOLDER.glob("scripts/*.js"), *_FOLDER.glob("*.svg")])}
    return single | {"styles.css": b"\n".join(file.read_bytes() for file in sorted(_FOLDER.glob("styles/*.css")))}


@cache
def address(name: str) -> str:
    return f"/static/{sha256(b''.join(_files().values())).hexdigest()[:12]}/{name}"


@router.get("/static/{version}/{name}")
async def asset(name: str) -> Response:
    if name not in _files():
        raise HTTPException(404)
    headers = {"Cache-Control": "max-age=31536000, immutable", "X-Content-Type-Options": "nosniff"}
    return Response(_files()[name], headers=headers, media_type=_TYPES[Path(name).suffix])
