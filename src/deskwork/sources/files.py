"""What kind of file this is, whether it may be read, and how its bytes become text."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from deskwork.errors import InputError, nearest

DELIMITED = (".csv", ".tsv", ".tab", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson")
STREAMED = (*DELIMITED, *JSON_LINES, ".parquet")
TABLES = (*STREAMED, *WORKBOOKS, ".json")

MAX_STREAMED_BYTES = 5_000_000_000
MAX_LOADED_BYTES = 200_000_000
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252", "big5", "cp932", "cp1251"]


def is_table(path: str | Path) -> bool:
    """Whether the name is a table's. A .txt file counts as prose, though `read_table` takes one too."""
    suffix = Path(path).suffix.lower()
    return suffix in TABLES and suffix != ".txt"


def checked(path: str | Path, *, as_table: bool) -> Path:
    """The path of a file that exists and is within the size limit."""
    file = Path(path).expanduser()
    suffix = file.suffix.lower()
    with reading(file):
        if file.is_dir():
            raise InputError("this is a folder, not a file", "name a file in it", file=file)
        if not file.is_file():
            others = [other.name for other in file.parent.glob("*") if other.suffix.lower() == suffix]
            raise InputError("there is no such file", nearest(file.name, others) if others else None, file=file)
        size = file.stat().st_size
    if as_table and suffix not in TABLES:
        raise InputError("this kind of file is not a table", f"save it as one of {', '.join(TABLES)}", file=file)
    limit = MAX_STREAMED_BYTES if as_table and suffix in STREAMED else MAX_LOADED_BYTES
    if size > limit:
        raise InputError(
            f"the file has {size / 1e6:,.0f} MB, and the limit for its kind is {limit / 1e6:,.0f} MB",
            "split it, or save a large table as CSV or Parquet",
            file=file,
        )
    return file


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"the file cannot be read: {error.strerror or error}", file=path) from None
    except UnicodeError:
        raise InputError("the file is not text in one encoding", "save it as UTF-8", file=path) from None


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    with reading(path), path.open(encoding=encoding or encoding_of(path), newline="") as text:
        yield text


def encoding_of(path: Path) -> str:
    from charset_normalizer import from_bytes

    with reading(path), path.open("rb") as file:
        if file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            return "utf-16"
        # Plain ASCII says nothing about the encoding, and the first other letter may come late.
        blocks = iter(lambda: file.read(1 << 20) + file.readline(), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
        if b"\0" not in sample[:4] and sample.decode(errors="ignore").encode() == sample:
            return "utf-8-sig"
        match = from_bytes(sample, cp_isolation=_ENCODINGS).best()
        if match is None:
            raise UnicodeError
        return match.encoding
