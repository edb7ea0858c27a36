"""Drafting a privilege log's descriptions. Nothing here is given any of a document's words."""

import re
from collections.abc import Sequence

TYPES = {
    "email": "E-mail",
    "calendar": "Calendar entry",
    "contact": "Contact",
    "chat": "Chat",
    "spreadsheet": "Spreadsheet",
    "presentation": "Presentation",
    "pdf": "PDF",
    "image": "Image",
}
PURPOSES = {
    r"attorney.client|solicitor.client|legal advice": "requesting, giving or reflecting legal advice",
    r"work.product|litigation": "prepared in anticipation of litigation or for trial",
    r"common.interest|joint.defen": "shared under a common legal interest",
}


def type_of(kind: str) -> str:
    return TYPES.get(kind, "Document")


def draft_description(
    kind: str, bases: Sequence[str], *, attached: bool, redacted: bool, from_counsel: bool, to_counsel: bool
) -> str:
    noun = "PDF document" if kind == "pdf" else type_of(kind).lower()
    what = f"{'portions of ' * redacted}{'attached ' * attached}{noun}"
    who = " between counsel" if from_counsel and to_counsel else " from counsel" if from_counsel else ""
    who = who or " to counsel" * to_counsel
    purposes = [words for basis, words in PURPOSES.items() if any(re.search(basis, b, re.IGNORECASE) for b in bases)]
    why = ", and ".join(purposes) or "containing privileged matter"
    return f"{what[0].upper()}{what[1:]}{who}{',' * bool(who)} {why}."
