"""One spelling for text that people type in many ways."""

import html
import unicodedata


def normalize(text: str) -> str:
    """Fold width and case, and undo HTML escapes."""
    return unicodedata.normalize("NFKC", html.unescape(text)).lower().strip()
