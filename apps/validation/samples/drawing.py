"""Drawing a fixed sample: its frame, its seed and its queue."""

from pyroaring import AbstractBitMap, BitMap

from apps.coding.holding_out import hold_out
from apps.coding.models import Decision
from apps.documents.numbers import numbers_for_review
from apps.documents.sets import store_set
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import ACTIVE
from apps.matters.models import User
from apps.matters.writes import writing
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.modeling.scheduling import call_for_rounds
from apps.modeling.scopes import culled_from, within_scope
from apps.queues.side_queues import open_side_queue
from apps.search.searching import Searcher
from apps.validation.core.control import DEPTHS
from apps.validation.core.drawing import draw_sample, new_seed
from apps.validation.models import Sample
from apps.validation.samples.readings import Read, read_so_far
from apps.validation.samples.records import draw_record, samples_on

Kind = Sample.Kind

MAX_SEED = 200
USUAL_DEPTH = 10
NOTHING = {
    Kind.RICHNESS: "No document is in scope",
    Kind.CONTROL: "No document in scope is unread",
    Kind.ELUSION: "No document in scope is unread",
    Kind.CULLED: "This review culls nothing",
    Kind.SEARCH: "That search finds nothing",
}


def start_sample(
    review: Review,
    *,
    kind: str,
    size: int,
    confidence: float = 0.95,
    seed: str = "",
    depth: float | None = None,
    query: str = "",
    families: bool = False,
    actor: User,
) -> Sample:
    """It is the whole frame if that has no more than `size`. A `seed` goes on record as agreed by the parties."""
    if kind not in Kind.values:
        raise Refusal(f"A sample's kind is one of {', '.join(Kind.values)}.")
    kind, seed = Kind(kind), seed.strip()
    if kind != Kind.SEARCH and (query or families):
        raise Refusal("Only a sample of a search takes a query.")
    if depth is not None and (kind != Kind.CONTROL or depth not in DEPTHS):
        raise Refusal(f"Only a control set takes a cut-off, and it is one of {', '.join(map(str, DEPTHS))} per cent.")
    found = Searcher(review.matter, supervises=True).search(query, families=families) if kind == Kind.SEARCH else None
    read_so_far(review)  # Catching up can be slow, so it is done before the lock is taken.
    with writing(review.matter, actor) as write:
        review.refresh_from_db(fields=["scope_version", "scope_set", "request_version"])
        if review.matter.jobs.filter(kind="load", state__in=ACTIVE).exists():
            raise Conflict("A load is running, so the documents to draw from are changing. Draw the sample after it.")
        reading, alike = found.reading if found else "", samples_on(review.field_id).filter(kind=kind)
        if unfinished := alike.filter(ended_at=None, reading=reading).first():
            raise Conflict(f"{unfinished} is unfinished. Finish it, or abandon it, before you draw another.")
        read = read_so_far(review)
        frame = frame_of(review, kind, read, found.documents if found else None)
        if not frame:
            raise Refusal(f"{NOTHING[kind]}, so there is nothing to sample.")
        if kind == Kind.CONTROL and size >= len(frame):
            raise Refusal(f"Only {len(frame):,} documents are unread: that would leave the model none to learn from.")

        sample = Sample(review=review, kind=kind, number=alike.count() + 1, confidence=confidence, created_by=actor)
        sample.seed, sample.seed_agreed = seed or new_seed(), bool(seed)
        sample.query, sample.reading, sample.families = query, reading, families
        sample.request_version, sample.scope_version = review.request_version, review.scope_version
        sample.ledger_position = write.counters.ledger
        _record_frame(sample, frame, read)
        drawn = draw_sample(sample.seed, size, frame)
        purpose = Decision.Purpose.CONTROL if kind == Kind.CONTROL else Decision.Purpose.REVIEW
        # Its kind would sway the reader, who expects nothing relevant in an elusion test.
        name = f"Sample {review.samples.count() + 1}"
        sample.queue = open_side_queue(
            write, review, name=name, numbers=drawn, purpose=purpose, blind=True, scoped=False
        )
        if kind == Kind.CONTROL:
            sample.depth = depth or USUAL_DEPTH
            hold_out(write, review.field, BitMap(drawn))
            call_for_rounds(Review.objects.filter(field=review.field_id))
        sample.size = len(drawn)
        sample.save()
        write.audit("sample.drawn", **draw_record(sample))
    return sample


def frame_of(review: Review, kind: str, read: Read, hits: AbstractBitMap | None = None) -> AbstractBitMap:
    if kind == Kind.CULLED:
        return culled_from(review)
    documents = numbers_for_review(review.matter)
    if hits is not None:
        return documents & hits
    return within_scope(review, documents if kind == Kind.RICHNESS else documents - read.documents)


def _record_frame(sample: Sample, frame: AbstractBitMap, read: Read) -> None:
    review, matter = sample.review, sample.review.matter
    covered = within_scope(review, numbers_for_review(matter)) if sample.is_of_unread else frame
    sample.frame_id, sample.frame_size = store_set(matter, frame), len(frame)
    sample.read_id, sample.read_relevant_id = (store_set(matter, documents & covered) for documents in read)
    sample.found = len(read.relevant & covered) if sample.is_of_unread else None
    sample.unread_coded = len((frame - read.documents) & judgments_of(review).coded)
