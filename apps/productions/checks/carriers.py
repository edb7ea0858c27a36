"""Documents that carry another's text: duplicates, near-duplicates, later messages, extracts and parents.

The texts themselves are compared, so a carrier need not be in its source's thread or group. The analyses add what is
too short or too much edited to be found that way.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pyroaring import AbstractBitMap, BitMap

from apps.analytics.core.minhash import wording_of
from apps.documents.models import Document
from apps.matters.models import Counters, Matter
from apps.matters.progress import Progress, silent
from apps.productions.checks.kin import Kin, rows_of
from apps.productions.checks.relations import Group, Relations
from apps.productions.core.findings import Causes
from apps.productions.core.furniture import body_and_tail
from apps.productions.core.phrases import in_words, telling_set
from apps.productions.core.secrets import Part, Secrets, Writing, parts_of
from apps.productions.core.sieve import Sieve

SHORT = 400  # Characters. Anything longer has phrases enough.
ECHO, FEWEST_ECHOED = 0.75, 4  # Of a short message's telling words, in a near-duplicate.
COLUMNS = ("text__content", "subject", "sender", "date", "kind", "name", "to", "cc", "bcc", "sha256", "size")


@dataclass(frozen=True)
class Carriers:
    """No document is in two of these."""

    duplicates: Causes = field(default_factory=dict)  # The same bytes or the same words.
    passages: Causes = field(default_factory=dict)
    quotations: Causes = field(default_factory=dict)  # They quote what a source quotes, and nobody has passed that.


def find_carriers(
    matter: Matter,
    withheld: AbstractBitMap,
    among: AbstractBitMap,
    *,
    hidden: Mapping[int, Sequence[str]] | None = None,
    showing: Callable[[int], str | None] | None = None,
    passed: Callable[[BitMap], BitMap] = lambda numbers: BitMap(),
    sieve: Sieve | None = None,
    progress: Progress = silent,
) -> Carriers:
    """`hidden` has the redacted passages of each redacted document, and `showing` gives what is left of such a one.

    `passed` says which of some other documents are known to be no secret. A redacted document that still shows its
    own hidden words is its own cause. A `sieve` changes no finding, and spares reading most of `among`.
    """
    hidden, among = hidden or {}, BitMap(among) - BitMap(withheld)
    if not among or not (withheld or hidden):
        return Carriers()
    search = _Search(matter, BitMap(withheld), hidden, showing)
    for writing, sha256 in search.writings(search.withheld | BitMap(hidden), "Reading what is withheld", progress):
        search.learn(writing, sha256)
    whole = among - BitMap(hidden)
    quoted = search.quoted - search.withheld - BitMap(hidden)
    # What a redacted original hides is secret in its own right, so the rest of it is passed.
    cleared = (quoted & whole) | passed(quoted - whole) | (search.quoted & BitMap(hidden)) - search.withheld
    originals = (writing for writing, _ in search.writings(cleared, "Reading quoted messages", progress))
    suspects = among - search.cleared_by(sieve) if sieve and not hidden else among
    compared = (search.compare(*each) for each in search.writings(suspects, "Comparing texts", progress))
    shown = search.secrets.shown_in(compared, whole, originals)

    for number, causes in shown.secrets.items():
        search.passages[number] |= causes
    duplicates = dict(search.duplicates)
    passages = {number: causes for number, causes in search.passages.items() if number not in duplicates}
    graver = duplicates.keys() | passages.keys()
    return Carriers(duplicates, passages, {n: causes for n, causes in shown.quotations.items() if n not in graver})


def sieve_of(matter: Matter, numbers: AbstractBitMap, progress: Progress = silent) -> Sieve:
    """For documents that will be compared with one claim after another."""
    as_of = Counters.objects.get(pk=matter.pk).audit
    return Sieve.of(_Search(matter, BitMap(), {}, None).writings(BitMap(numbers), "Hashing texts", progress), as_of)


def revised_since(matter: Matter, position: int) -> BitMap:
    return BitMap(Document.objects.filter(matter=matter, revised__gt=position).values_list("number", flat=True))


class _Search:
    def __init__(
        self,
        matter: Matter,
        withheld: BitMap,
        hidden: Mapping[int, Sequence[str]],
        showing: Callable[[int], str | None] | None,
    ) -> None:
        self.matter, self.withheld, self.hidden, self.showing = matter, withheld, hidden, showing
        self.relations, self.secrets = Relations(matter), Secrets()
        self.redacted_families = Kin(matter, BitMap(hidden)).members
        self.quoting, self.quoted = self.relations.quoting(withheld), self.relations.quoted_by(withheld)
        self.same: dict[Hashable, BitMap] = defaultdict(BitMap)
        # Words too few to tell anything in a stranger, which do in a relative.
        self.scraps: dict[Hashable, dict[bytes, int]] = defaultdict(dict)
        self.echoes: dict[Group, dict[frozenset[bytes], int]] = defaultdict(dict)
        self.short: dict[int, bytes] = {}
        self.duplicates: Causes = defaultdict(BitMap)
        self.passages: Causes = defaultdict(BitMap)

    def writings(self, numbers: BitMap, stage: str, progress: Progress) -> Iterator[tuple[Writing, str]]:
        """Each with the hash of its native, if it has one."""
        for done, row in enumerate(rows_of(self.matter, numbers, *COLUMNS)):
            if not done % 200:
                progress(stage, done, len(numbers))
            number, text, subject, sender, date, kind, *headers, sha256, size = row
            is_mail = kind == "email" or (kind == "text" and self.relations.is_mail(number))
            time, rest = date.timestamp() if date else None, "\n".join((sender, *headers))
            yield Writing(number, text or "", subject, sender, time, is_mail, rest), sha256 if size else ""

    def learn(self, writing: Writing, sha256: str) -> None:
        number, wording = writing.number, wording_of(writing.subject, writing.text)
        groups, parts = self._groups_of(number), list(parts_of(writing))
        own = " ".join(parts[0][1])
        # Two messages that have only a signature, or only forward a third, are alike only under one subject.
        words = wording.digest if own.strip("-_*= ") else (wording.digest, in_words(writing.subject))
        keys = [key for key in (sha256, wording.digest and words) if key]
        for key in keys:
            self.same[key].add(number)
        if number in self.withheld:
            for part, sentences in parts:
                self.secrets.add(number, writing.time, part, sentences)
            if len(own) < SHORT:
                self.short[number] = in_words(own)
                if len(telling := telling_set(own)) >= FEWEST_ECHOED:
                    for group in groups:
                        self.echoes[group].setdefault(telling, number)
            return
        scraps = []
        for passage in self.hidden[number]:
            for sentences in body_and_tail([line.strip() for line in passage.splitlines()]):
                self.secrets.add(number, None, Part.HIDDEN, sentences)
            if len(passage) < SHORT and telling_set(passage):
                scraps.append(in_words(passage))
        if scraps:
            near = self.relations.groups_near(wording_of(writing.subject, writing.text, self.matter.identity.bytes))
            for relation in (*keys, *groups, *near):
                self.scraps[relation].update(dict.fromkeys(scraps, number))

    def cleared_by(self, sieve: Sieve) -> BitMap:
        """Those in which neither `compare` nor the secrets' phrases could find anything, if nothing is hidden."""
        keys = [key[0] if isinstance(key, tuple) else key for key in self.same]
        digests, natives = [key for key in keys if isinstance(key, int)], [key for key in keys if isinstance(key, str)]
        near = self.relations.with_principals([number for name, number in self.echoes if name == "principal"])
        doubtful = near | BitMap(self.quoting) | revised_since(self.matter, sieve.as_of)
        return sieve.strangers_to(self.secrets, digests, natives) - doubtful

    def compare(self, writing: Writing, sha256: str) -> Writing:
        """Notes what can be told without phrases, and returns as much of it as would go out."""
        number, digest = writing.number, wording_of(writing.subject, writing.text).digest
        keys = (sha256, digest, (digest, in_words(writing.subject)))
        same = BitMap().union(*(self.same[key] for key in keys if key in self.same))
        groups, quoted = self._groups_of(number), self.quoting.get(number, BitMap())
        if number in self.hidden and self.showing:
            # With no words to go by, nothing shows that its redactions cover what is withheld.
            quoted, same = quoted | same, BitMap() if digest else same & self.withheld
            # Drawing a redacted copy is slow, so it is done only if the text less its hidden passages looks guilty.
            words = in_words(f"{writing.subject}\n{writing.headers}\n{writing.text}")
            for passage in self.hidden[number]:
                words = words.replace(in_words(passage), b" ", 1)
            writing = Writing(number, words.decode())
            if self._scraps_in(writing, [*keys, *groups], quoted) or self.secrets.are_in(writing):
                text = self.showing(number)
                writing = writing if text is None else Writing(number, text)
            causes = self._scraps_in(writing, [*keys, *groups], quoted)
        else:
            causes = quoted | self._scraps_in(writing, [*keys, *groups], BitMap())
        if same:
            self.duplicates[number] |= same
        echoes = [self.echoes[group] for group in groups if group[0] == "principal" and group in self.echoes]
        if echoes and number not in self.quoted:
            has = telling_set(writing.text)
            causes.update(n for some in echoes for words, n in some.items() if len(words & has) >= ECHO * len(words))
        if causes:
            self.passages[number] |= causes
        return writing

    def _groups_of(self, number: int) -> list[Group]:
        """Its family too, where a redacted word may stand again as a file's name or in the covering message."""
        member = self.redacted_families.get(number)
        return self.relations.groups_of(number) + ([("family", member.head)] if member else [])

    def _scraps_in(self, writing: Writing, keys: list[Hashable], quoted: BitMap) -> BitMap:
        """The relatives whose hidden words it has, and those of the short messages `quoted` that it has whole."""
        scraps = [pair for key in keys for pair in self.scraps.get(key, {}).items() if pair[1] != writing.number]
        scraps += [(self.short[number], number) for number in quoted if self.short.get(number, b"").strip()]
        visible = in_words(f"{writing.subject}\n{writing.headers}\n{writing.text}") if scraps else b""
        return BitMap(source for words, source in scraps if words in visible)
