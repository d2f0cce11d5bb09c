"""A small file as text, in whichever encoding it was saved."""

from pathlib import Path

from charset_normalizer import from_bytes

from deskwork.errors import InputError

MAX_BYTES = 20_000_000


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", "check the name and its folder", file=path) from None
    if len(content) > MAX_BYTES:
        raise InputError(f"is larger than the limit of {MAX_BYTES // 10**6} MB", "pass it to a tool by name", file=path)
    text = from_bytes(content, threshold=1, cp_isolation=["ascii", "utf_8", "utf_16", "gb18030", "cp1252"]).best()
    if text is None:
        raise InputError("is not text", "save it as UTF-8", file=path)
    return str(text).replace("\r\n", "\n")
