"""Finding words and order numbers in what people type."""

import re
import unicodedata


def mentions(text: str, phrase: str) -> bool:
    """Whatever the case, width and punctuation, and not inside another word or number: `a1001` is `#A-1001`."""
    parts = re.findall(r"\d+|[^\W\d_]+", _plain(phrase))
    if not parts:
        return False
    pattern = r"[\W_]{0,2}".join(parts)
    before = r"(?<![a-z\d])" if parts[0].isascii() else ""
    after = r"(?!\d)" if parts[-1].isdigit() else r"(?:e?s)?(?![a-z])" if parts[-1].isascii() else ""
    return re.search(before + pattern + after, _plain(text)) is not None


def found_in(text: str, phrases: list[str]) -> list[str]:
    return [phrase for phrase in phrases if mentions(text, phrase)]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
