"""The check before anything leaves: every production, and every release to guests, passes through `check`."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from pyroaring import BitMap

from apps.documents.models import Document
from apps.documents.numbers import documents_numbered
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter
from apps.matters.progress import Progress, silent
from apps.productions.checks.barred import barred
from apps.productions.checks.kin import Kin, rows_of
from apps.productions.checks.overriding import not_overridden
from apps.productions.checks.reading import read_among
from apps.productions.clawback.records import clawed_back
from apps.productions.core.findings import RULES, Causes, Finding
from apps.productions.core.outgoing import Outgoing
from apps.productions.privilege.claims import claims_in, privilege_fields
from apps.productions.privilege.screen import screen_state
from apps.productions.redaction import state as redactions

SET_DIGITS = 16  # Of a stored set's digest, in a search.


class Blocked(Conflict):
    def __init__(self, findings: Sequence[Finding]) -> None:
        super().__init__(" ".join(["The check blocks this.", *(finding.sentence for finding in findings)]))
        self.findings = list(findings)


def check(matter: Matter, outgoing: Outgoing, *, subject: str = "", progress: Progress = silent) -> list[Finding]:
    """All that blocks these documents in these forms, less what has been overridden for `subject`.

    It reads the text of all that goes out and all that is withheld, so call it from a job and outside any write.
    """
    inspection = _Inspection(matter, outgoing, progress)
    rules = (inspection.of_coding, inspection.of_review, inspection.of_texts, inspection.of_families)
    found = [finding for rule in (*rules, inspection.of_imaging) for finding in rule() if finding.documents]
    return not_overridden(matter, sorted(found, key=lambda finding: list(RULES).index(finding.rule)), subject)


def query_of_set(digest: str) -> str:
    return f"set:{digest[:SET_DIGITS]}"


class _Inspection:
    def __init__(self, matter: Matter, outgoing: Outgoing, progress: Progress) -> None:
        self.matter, self.outgoing, self.progress = matter, outgoing, progress
        self.whole, self.disclosed = outgoing.whole, outgoing.disclosed
        progress("Reading the coding", 0)
        self.kin, self.claims, self.barred = Kin(matter, outgoing.documents), claims_in(matter), barred(matter)
        self.marked, self.screen = redactions.redacted(matter), screen_state(matter)
        self.unredacted = self.claims.redact - redactions.redacted_for_privilege(matter)
        self.secret = self.claims.withhold | self.barred | redactions.awaiting_redaction(matter, self.claims.redact)
        self.inside = self.kin.below(self.disclosed) - self.disclosed
        self.unseen_carriers = BitMap()

    def of_coding(self) -> Iterator[Finding]:
        gone = self.kin.in_state(Document.State.WITHDRAWN) | (self.disclosed - BitMap(self.kin.members))
        forbidden = self.disclosed & (self.barred | gone) | self.whole & clawed_back(self.matter)
        yield Finding("barred", forbidden)
        yield Finding("privileged", self.disclosed & self.claims.withhold - forbidden)
        yield Finding("unredacted", self.disclosed & self.unredacted - forbidden)
        yield Finding("redactions-ignored", self.whole & self.marked - forbidden)
        yield Finding("stale", self.outgoing.redacted & (redactions.stale(self.matter) | self.disclosed - self.marked))
        yield Finding("unfinished", self.outgoing.redacted & redactions.unfinished(self.matter))

    def of_review(self) -> Iterator[Finding]:
        yield Finding("screen", self.disclosed & self.screen.uncleared)
        members = BitMap(number for number in self.disclosed & BitMap(self.kin.members) if self.kin.has_family(number))
        # A logo needs no reader. A program or a system file that was set aside unread still travels inside a native.
        aside = self.kin.in_state(Document.State.SET_ASIDE)
        stowaways = BitMap(number for number in aside if self.kin.members[number].kind != "image")
        packed = self.kin.below(self.outgoing.native) - self.disclosed - aside - self.secret
        unread = (members | packed) - read_among(self.matter, members | packed)
        yield Finding("unread", unread | BitMap(self.kin.above(stowaways)) & self.outgoing.native)

    def of_texts(self) -> Iterator[Finding]:
        from apps.productions.checks.carriers import find_carriers
        from apps.productions.checks.naming import naming_attachments
        from apps.productions.checks.relations import Relations

        if not (self.secret or self.marked):
            return
        relations = Relations(self.matter)
        yield Finding("unanalysed", relations.unanalysed(self.disclosed | self.secret | self.marked))
        naming = naming_attachments(relations, self.kin, self.outgoing, self.secret, self.marked, self._showing)
        yield _finding("names-withheld", naming, self.disclosed)
        found = find_carriers(
            self.matter,
            self.secret,
            self.disclosed | self.inside,
            hidden=redactions.hidden_passages(self.matter, self.marked - self.secret),
            showing=self._showing,
            passed=lambda numbers: read_among(self.matter, numbers),
            progress=self.progress,
        )
        self.unseen_carriers = self.inside & BitMap([*found.duplicates, *found.passages, *found.quotations])
        others = {n: rest for n, causes in found.passages.items() if (rest := causes - BitMap([n]))}
        yield Finding("still-showing", self.outgoing.redacted & redactions.with_leftovers(self.matter))
        yield _finding("duplicate", found.duplicates, self.disclosed)
        yield _finding("carrier", others, self.whole)
        yield _finding("redacted-carrier", others, self.outgoing.redacted)
        yield _finding("shared-quotation", found.quotations, self.disclosed - self.screen.cleared)

    def of_families(self) -> Iterator[Finding]:
        """After `of_texts`, which finds the carriers that would leave only inside a parent."""
        members = self.kin.members
        held_back = (self.secret | self.marked | self.unseen_carriers | self.outgoing.withheld) & BitMap(members)
        yield _finding("native-parent", self.kin.above(held_back), self.outgoing.native)

        drawn: Causes = {}
        for number in held_back:
            child = number
            for parent in self.kin.ancestors(number):
                if not self._is_drawn(child, parent):
                    break
                drawn.setdefault(child := parent, BitMap()).add(number)
        yield _finding("embedded", drawn, self.disclosed - self.outgoing.native)

        parts: Causes = {}
        for number in self.disclosed & BitMap(members):
            causes = BitMap(each for each in self.kin.ancestors(number) if each in self.secret)
            holder = members[number].parent
            if holder is not None and holder in self.marked and self._is_drawn(number, holder):
                causes.add(holder)
            if causes:
                parts[number] = causes
        judged = read_among(self.matter, BitMap(parts), privilege_fields(self.matter).deciding)
        yield _finding("child", parts, self.disclosed - judged)

    def of_imaging(self) -> Iterator[Finding]:
        from apps.productions.imaging.limits import cannot_image

        self.progress("Looking for what cannot be imaged", 0)
        for lack in cannot_image(self.matter, self.disclosed - self.outgoing.native):
            yield Finding(f"no-{lack.rule}", lack.documents, detail=lack.sentence, advice=lack.remedy)

    def _is_drawn(self, child: int, parent: int) -> bool:
        """Whether the parent's own pages may show it. Mail is set from its text, unless it came with page images."""
        kind = self.kin.members[parent].kind
        if kind in ("email", "calendar", "contact", "chat"):
            return self.kin.members[child].kind == "image" and parent in self._with_pages
        return parent in self._with_pages if kind == "archive" else kind != "pdf"

    @cached_property
    def _with_pages(self) -> BitMap:
        return BitMap(
            number for number, pages in rows_of(self.matter, BitMap(self.kin.children), "page_count") if pages
        )

    def _showing(self, number: int) -> str | None:
        from apps.productions.redaction.rendering import redacted_copy

        try:
            copy = redacted_copy(documents_numbered(self.matter, [number])[0])
        except Refusal:
            return None
        return "\n".join((*map(str, copy.metadata.values()), copy.text))


def _finding(rule: str, causes: Causes, among: BitMap) -> Finding:
    kept = {number: sources for number, sources in causes.items() if number in among}
    return Finding(rule, BitMap(kept), kept)
