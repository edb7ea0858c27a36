"""What a request for production is about, without the formulas that every one has."""

import re

_PAPERS = r"(?:documents?|communications?|correspondence|messages?|e-?mails?|records?|reports?|materials?|things)"
_FORMULAS = re.compile(
    rf"\b(?:all|any|each|every)\s+{_PAPERS}(?:\s*(?:,|and|or|/)(?:\s*(?:and|or)\b)?\s*{_PAPERS})*\b"
    r"|\b(?:but\s+)?not\s+limited\s+to\b|\bwithout\s+limitation\b|\bsufficient\s+to\s+show\b"
    r"|\b(?:concern|refer|reflect|discuss|pertain|mention|contain)(?:s|r?ing)?\b"
    r"|\b(?:relat|describ|constitut|includ)(?:es?|ed|ing)\b|\bevidencing\b|\bregarding\b",
    re.IGNORECASE,
)


def substance(request: str) -> str:
    """Left in, "All documents concerning" would favour every document that speaks of documents or concerns."""
    rest = _FORMULAS.sub(" ", request)
    return rest if any(map(str.isalnum, rest)) else request
