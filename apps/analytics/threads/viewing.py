"""A message's thread and its quotations, as the viewer and the API show them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.template.loader import render_to_string

from apps.analytics.core.threads.quoting import Passage, passages_of
from apps.analytics.threads.reading import Reason, Threads, threads_of
from apps.coding.blindness import blind_to
from apps.coding.decisions import values_in_force
from apps.documents.core.bitmaps import bitmap_of, numbers_in
from apps.documents.models import Document
from apps.documents.reach import within_reach
from apps.documents.viewing import Opened, Quotation, Setting
from apps.matters.access import Access
from apps.search.core.nodes import Filter

SHOWN = 40

_HIT = re.compile(r"\0\d+\0([^\0]*)\0")  # As search flags them.


@dataclass(frozen=True)
class Member:
    document: Document
    reason: Reason | None
    keeper: Document | None
    values: dict[str, Any]

    @property
    def inclusive(self) -> bool:
        return self.reason is not None


@dataclass(frozen=True)
class Thread:
    size: int
    members: list[Member]  # Those nearest in time to the message.
    current: Member
    documents: dict[int, Document]  # By number: the members, their keepers, and what the message quotes.

    @property
    def not_shown(self) -> int:
        return self.size - len(self.members)


def thread_around(access: Access, threads: Threads, number: int, *, blind: bool = False, given: bool = False) -> Thread:
    """For a message that is threaded and in review."""
    whole = every = threads.members(number)
    # A message that is reached as an attachment in someone's thread may have a thread of its own, which is not.
    narrow = access.is_confined and not given
    if narrow:
        every = whole[np.isin(whole, numbers_in(within_reach(access, bitmap_of(whole))))]
    first = max(min(int(np.argmax(every == number)) - SHOWN // 2, len(every) - SHOWN), 0)
    near = every[first : first + SHOWN].tolist()
    wanted = {*near, *threads.keepers[near].tolist(), *threads.quoted_by(number)["origin"][:200].tolist()} - {-1}
    found = Document.objects.numbered(access.matter, list(within_reach(access, wanted) if narrow else wanted)).filter(
        state=Document.State.LIVE
    )
    documents = {each.number: each for each in found.only("number", "identifier", "subject", "sender", "date", "kind")}
    # A reply's coding gives away that of the message which it quotes, and the other way round.
    blind = blind or not blind_to(access.matter, access.user).isdisjoint(bitmap_of(whole))
    values = {} if blind else values_in_force(access.matter, near)
    members = {
        n: Member(documents[n], threads.reason(n), documents.get(int(threads.keepers[n])), values.get(n, {}))
        for n in near
        if n in documents
    }
    return Thread(len(every) - len(near) + len(members), list(members.values()), members[number], documents)


def beside(access: Access, opened: Opened, setting: Setting) -> tuple[str, list[Quotation]]:
    document = opened.document
    threads = threads_of(access.matter) if document.kind in ("email", "text") and not document.state else None
    if not threads or len(threads.members(document.number)) < 2:
        return "", []
    thread = thread_around(access, threads, document.number, blind=setting.blind, given=setting.given)
    context = {"thread": thread, "slug": access.matter.slug, "query": str(Filter("thread", document.identifier))}
    html = render_to_string("analytics/threads/strip.html", context)
    if opened.part.offset or opened.part.next_offset or document.number in threads.unsettled:
        return html, []
    return html, sorted(_quotations(threads, thread, opened, setting))


def _quotations(threads: Threads, thread: Thread, opened: Opened, setting: Setting) -> Iterator[Quotation]:
    """Only text that is known to be another document's, word for word, is folded."""
    document, text = opened.document, _HIT.sub(r"\1", opened.part.text)
    links = threads.quoted_by(document.number)
    passages = passages_of(text)
    # A printed message's own header is its first heading, and was not counted.
    passages = passages[max(len(passages) - 1 - int(threads.edition["quoting"][document.number]), 0) :]
    for place, passage in enumerate(passages[1:], 1):
        ours = links[links["place"] == place]
        link = next((each for each in ours if each["origin"] in thread.documents), None)
        if link is None or not passage.runs or (origin := int(link["origin"])) in threads.unsettled:
            continue
        name = thread.documents[origin].identifier
        if not link["same"]:
            label = f"Not the same as {name}: cut short, edited, or under another name or date"
            yield from (Quotation(start, last + 1, label, False, True) for start, last in passage.runs[:1])
        elif len(passage.runs) == 1:  # Otherwise it is answered point by point, and the answers need it.
            start, stop = passage.runs[0][0], _end_of_body(passage)
            read_there = setting.scope is None or origin in setting.scope
            label = f"Quoted from {name}" + ("" if read_there else ", which this review does not serve")
            yield Quotation(start, stop, label, read_there)


def _end_of_body(passage: Passage) -> int:
    """Trailers stay in view, as the original may lack them."""
    return passage.trailers_from or passage.runs[0][1] + 1
