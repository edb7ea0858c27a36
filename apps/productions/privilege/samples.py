"""Random samples of what would be produced with no claim of privilege, and the bound that each gives."""

from dataclasses import dataclass

from django.utils import timezone
from pyroaring import BitMap

from apps.documents.numbers import numbers_for_review, numbers_withdrawn
from apps.documents.sets import store_set, stored_set
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter, User
from apps.matters.writes import writing
from apps.productions.core.privilege_bound import bound_in_words, most_left, size_needed
from apps.productions.models import PrivilegeSample
from apps.productions.privilege.calls import calls_in
from apps.productions.privilege.claims import claims_in, privilege_fields
from apps.productions.privilege.responsive import responsive_families
from apps.productions.privilege.screen import screen_state
from apps.productions.redaction.state import redacted_for_privilege
from apps.queues.side_queues import MAX_SAMPLE
from apps.search.searching import Searcher
from apps.validation.core.drawing import draw_sample, new_seed

CONFIDENCES = (0.9, 0.95, 0.99)


@dataclass(frozen=True)
class Frame:
    documents: BitMap
    uncleared: int  # Hits that would be produced too, and are left out until they are cleared.


@dataclass(frozen=True)
class Result:
    sample: PrivilegeSample
    read: BitMap
    privileged: BitMap

    @property
    def frame(self) -> int:
        return len(stored_set(self.sample.frame_id))

    @property
    def size(self) -> int:
        return len(self.sample.drawn)

    @property
    def read_count(self) -> int:
        return len(self.read)

    @property
    def found(self) -> int:
        return len(self.privileged)

    @property
    def unread(self) -> BitMap:
        return BitMap(self.sample.drawn) - self.read

    @property
    def most_left(self) -> int | None:
        """Only a sample that was read to its end bounds anything."""
        if self.unread:
            return None
        return most_left(frame=self.frame, sample=self.size, found=self.found, confidence=self.sample.confidence)

    @property
    def sentence(self) -> str:
        size, found = self.size, self.found
        if not self.unread:
            return bound_in_words(frame=self.frame, sample=size, found=found, confidence=self.sample.confidence)
        so_far = f"{len(self.read):,} of {size:,} read and {found:,} found privileged"
        if self.sample.closed_at:
            return f"Abandoned with {so_far}. It gives no bound."
        return f"{so_far} so far. There is no bound until all are read."


def frame_of(matter: Matter, query: str = "") -> Frame:
    """What the query finds, or else what is responsive, with families; less what is claimed or waits to be cleared."""
    if query.strip():
        scope = Searcher(matter, supervises=True).search(query, families=True).documents
    else:
        scope = responsive_families(matter) & numbers_for_review(matter)
    state = screen_state(matter)
    unclaimed = scope - state.claims.any - redacted_for_privilege(matter)
    return Frame(unclaimed - state.uncleared, len(unclaimed & state.uncleared))


def plan_size(frame: Frame, *, share: float, found: int, confidence: float) -> int:
    _check(frame, confidence)
    return size_needed(frame=len(frame.documents), share=share, found=found, confidence=confidence)


def begin_sample(
    matter: Matter, *, size: int, query: str = "", confidence: float = 0.95, actor: User
) -> PrivilegeSample:
    """Nobody chooses its seed."""
    if not 1 <= size <= MAX_SAMPLE:
        raise Refusal(f"A sample has from 1 to {MAX_SAMPLE:,} documents.")
    _check(frame := frame_of(matter, query), confidence)
    seed = new_seed()
    drawn = draw_sample(seed, size, frame.documents)
    with writing(matter, actor) as write:
        last, screen = matter.privilege_samples.last(), matter.privilege_screens.last()
        if last and not last.closed_at:
            raise Conflict(f"{last} is still open. Close it first.")
        sample = matter.privilege_samples.create(
            serial=last.serial + 1 if last else 1,
            query=query.strip(),
            frame_id=store_set(matter, frame.documents),
            seed=seed,
            drawn=drawn,
            confidence=confidence,
            screen_version=screen.version if screen else 0,
            ledger_position=write.counters.ledger,
            created_by=actor,
        )
        write.audit("privilege.sample_begun", **sample.design)
    return sample


def close_sample(sample: PrivilegeSample, *, reason: str = "", actor: User) -> None:
    """Its figures are fixed. With documents unread, it is abandoned, which needs a reason."""
    with writing(sample.matter, actor) as write:
        sample.refresh_from_db()
        if sample.closed_at:
            raise Conflict(f"{sample} is closed already.")
        result = result_of(sample)
        if result.unread and not reason.strip():
            raise Refusal(f"{len(result.unread):,} of its documents are unread. To abandon it, give a reason.")
        sample.read, sample.privileged = list(result.read), list(result.privileged)
        sample.closed_at, sample.abandoned = timezone.now(), reason.strip() if result.unread else ""
        sample.save()
        write.audit("privilege.sample_closed", **outcome_of(sample))


def outcome_of(sample: PrivilegeSample) -> dict[str, object]:
    """Of a closed one, as the audit log has it."""
    return {
        "sample": sample.serial,
        "read": len(sample.read),
        "privileged": sample.privileged,
        "reason": sample.abandoned,
    }


def result_of(sample: PrivilegeSample) -> Result:
    """A drawn document counts as privileged once anyone has claimed it, even if that is overruled."""
    if sample.closed_at:
        return Result(sample, BitMap(sample.read), BitMap(sample.privileged))
    matter, drawn = sample.matter, BitMap(sample.drawn)
    fields = privilege_fields(matter)
    claimed = calls_in(matter, fields).claimed
    privileged = BitMap(number for number in drawn if claimed[number] > sample.ledger_position)
    privileged |= drawn & (claims_in(matter).any | redacted_for_privilege(matter))
    # One that has been withdrawn cannot be read, and will not be produced.
    return Result(sample, privileged | drawn & (read_in(sample) | numbers_withdrawn(matter)), privileged)


def read_in(sample: PrivilegeSample) -> BitMap:
    made = sample.matter.decisions.filter(position__gt=sample.ledger_position, queue=f"privilege:{sample.queue}")
    rows = list(made.values_list("position", "undoes", "number"))
    undone = {undoes for _, undoes, _ in rows}
    return BitMap(number for position, undoes, number in rows if not undoes and position not in undone)


def not_covered(sample: PrivilegeSample) -> int:
    """How many have joined what would be produced since the draw. Its bound says nothing of them."""
    return len(frame_of(sample.matter, sample.query).documents - stored_set(sample.frame_id))


def _check(frame: Frame, confidence: float) -> None:
    if confidence not in CONFIDENCES:
        raise Refusal("The confidence is 0.9, 0.95 or 0.99.")
    if not frame.documents:
        raise Refusal("There is nothing to draw from: no document would be produced free of claims and uncleared hits.")
