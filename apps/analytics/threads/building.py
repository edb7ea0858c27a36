"""The analysis: sketching new and changed documents, and weaving them into the matter's threads."""

import re
from functools import lru_cache
from typing import Any

import numpy as np

from apps.analytics.analyses import Result, Work
from apps.analytics.core.threads.keeping import keepers_of
from apps.analytics.core.threads.sketches import Mail, Role, Sketcher
from apps.analytics.core.threads.weaving import weave
from apps.documents.models import document_key

COLUMNS = ("text__content", "kind", "name", "subject", "sender", "to", "cc", "bcc", "date", "metadata")
COLUMNS_OF_FILE = ("head", "exception", "hidden", "size", "sha256")
# By their letters alone, as tables spell them in many ways.
HEADERS = {
    **dict.fromkeys(("messageid", "internetmessageid", "msgid", "emailmessageid"), "id"),
    **dict.fromkeys(("inreplyto", "inreplytoid"), "parent"),
    "references": "references",
    "xfrom": "name",
}

_PRINTED = re.compile(r"\s*(?:From|Date|Sent|To):(?:.*\n){1,12}Subject:").match


def build(work: Work) -> Result:
    sketcher, first_key = Sketcher(len(work.before["pieces"]) if work.before else 0), document_key(work.matter.pk, 0)
    for row in work.rows("Threading e-mail", *COLUMNS, *COLUMNS_OF_FILE):
        number, text, kind, name, subject, sender, to, cc, bcc, date, metadata, head, exception, hidden, size, sha = row
        text = text or ""
        if head is not None:
            # A row without a file is known by its text. With neither, it equals nothing.
            content = sha if size is not None and sha else f"{name}\0{subject}\0{text}" if text.strip() else str(number)
            sketcher.add_attachment(number, head - first_key, content)
        if kind == "email" or (kind == "text" and _PRINTED(text[:2000])):
            headers = _headers(metadata)
            role = Role.ATTACHED if head is not None else Role.UNREAD if exception or hidden else Role.MESSAGE
            named = f"{sender} {headers.get('name', '').partition('<')[0]}".strip()
            references = f"{headers.get('references', '')} {headers.get('parent', '')}"
            people = (named, to, f"{cc}\0{bcc}")
            printed = size is None or kind == "text" or "id" not in headers
            sketcher.add(Mail(number, text, subject, *people, date, headers.get("id", ""), references, role, printed))
    woven = weave(sketcher.tables(), work.count, work.before.arrays if work.before else None, work.changed)
    messages, threads = len(woven["members"]), int((woven["thread"] == np.arange(work.count)).sum())
    inclusive = messages - int((keepers_of(woven, np.ones(work.count, bool)) >= 0).sum())
    summary = f"{messages:,} messages in {threads:,} threads; {inclusive:,} inclusive" if messages else "no e-mail"
    return Result(woven, summary, {"messages": messages, "threads": threads, "inclusive": inclusive})


def _headers(metadata: dict[str, Any]) -> dict[str, str]:
    return {header: str(value) for name, value in metadata.items() if (header := _header_named(name))}


@lru_cache(maxsize=1024)
def _header_named(name: str) -> str | None:
    return HEADERS.get(re.sub("[^a-z]", "", name.lower()))
