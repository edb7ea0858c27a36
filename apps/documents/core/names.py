"""How the names of columns and fields are compared."""

import re


def plain(name: str) -> str:
    """Without case, spaces or punctuation. Names of punctuation alone, such as "#" and "%", stay apart."""
    return re.sub(r"[\W_]", "", name.casefold()) or name
