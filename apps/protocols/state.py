"""How far a review has come under its protocol. The stage is worked out from the record, and never stored."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from pyroaring import AbstractBitMap, BitMap

from apps.coding.holding_out import held_out
from apps.documents.numbers import numbers_for_review
from apps.documents.sets import stored_set
from apps.matters.models import Job
from apps.modeling.judgments import DOUBTS, judgments_of
from apps.modeling.models import Review
from apps.modeling.scopes import count_in_scope, within_scope
from apps.protocols.core.cutting import Point, best_f1, curve
from apps.protocols.core.protocol import SIMILARITY, Mix, Protocol, Stage, Standing, at_limit, stage_of
from apps.protocols.core.validating import Validation, validate
from apps.protocols.models import Cut, Freeze, TrainingRound
from apps.queues.refill import numbers_without_text
from apps.queues.side_queues import reserved
from apps.validation.certificates.terms import unopenable_in
from apps.validation.core.control import CutOff
from apps.validation.models import Look, Sample
from apps.validation.samples.drawing import frame_of
from apps.validation.samples.readings import read_so_far
from apps.validation.samples.records import meaning_changed

JOB = "protocol-step"


def protocol_of(review: Review) -> Protocol:
    """As it was set: the sizes that follow the collection's are None."""
    options = dict(review.protocol_options)
    mix = options.pop("mix", None)
    return Protocol(review.protocol, mix and Mix(*mix), **options)


def frozen_scores(freeze: Freeze) -> np.ndarray:
    return _scores(freeze.pk, freeze.digest).reshape(2 if freeze.review.protocol == SIMILARITY else 1, -1)


def points_of(look: Look, sample: Sample) -> list[Point]:
    answers = [relevant for _, relevant, _ in sample.answers or []]
    return curve([CutOff(*cut) for cut in look.cut_offs], look.scores, answers)


@dataclass
class State:
    """Each part is read when it is first asked for, so make a new one after a change."""

    review: Review

    @cached_property
    def protocol(self) -> Protocol:
        return protocol_of(self.review).filled_in(count_in_scope(self.review))

    @cached_property
    def stage(self) -> Stage:
        if not self.review.has_stages:
            return Stage.CONTINUOUS
        if self.freeze:
            standing = Standing(frozen=True, cut=bool(self.cut), to_read=len(self.to_read), validated=self.validated)
        else:
            standing = Standing(bool(self.control), self.measures, bool(self.open_round), not self.may_train)
        return stage_of(self.protocol, standing)

    @cached_property
    def job(self) -> Job | None:
        """The latest step, unless it has succeeded."""
        job = self.review.matter.jobs.filter(kind=JOB, arguments__review=self.review.pk).order_by("pk").last()
        return job if job and job.state != Job.State.DONE else None

    @cached_property
    def samples(self) -> list[Sample]:
        """Control sets and elusion tests, the latest first."""
        kinds = [Sample.Kind.CONTROL, Sample.Kind.ELUSION]
        return list(self.review.samples.filter(kind__in=kinds).select_related("queue").order_by("-pk"))

    @cached_property
    def control(self) -> Sample | None:
        """The latest that can measure a ranking."""
        finished = self._finished(Sample.Kind.CONTROL)
        return next((sample for sample in finished if sample.counts and sample.counts["relevant"]), None)

    @cached_property
    def elusion(self) -> Sample | None:
        """The latest that is finished, of those drawn since the cut-off."""
        since = self.cut.last_sample if self.cut else np.inf
        return next((sample for sample in self._finished(Sample.Kind.ELUSION) if sample.pk > since), None)

    @property
    def validated(self) -> bool:
        """Or nothing is unread, and so nothing can be sampled."""
        review = self.review
        return bool(self.elusion) or not (self.uncoded or frame_of(review, Sample.Kind.ELUSION, read_so_far(review)))

    @property
    def sample_kind(self) -> str | None:
        """Of the sample that this stage calls for."""
        return {Stage.CONTROL: Sample.Kind.CONTROL, Stage.VALIDATION: Sample.Kind.ELUSION}.get(self.stage)

    @cached_property
    def awaited_sample(self) -> Sample | None:
        return next((each for each in self.samples if each.kind == self.sample_kind and not each.ended_at), None)

    @cached_property
    def rounds(self) -> list[TrainingRound]:
        return list(self.review.training_rounds.select_related("look"))

    @cached_property
    def open_round(self) -> TrainingRound | None:
        return self.review.training_rounds.filter(ended_at=None).first()

    @cached_property
    def trained_rounds(self) -> list[TrainingRound]:
        return [each for each in self.rounds if each.trained_on is not None]

    @cached_property
    def measures(self) -> list[float | None]:
        """Those taken on an earlier control set cannot be compared with the rest, and are None."""
        control, looks = self.control, (each.look for each in self.trained_rounds)
        return [
            best_f1(points_of(look, control)) if look and control and look.sample_id == control.pk else None
            for look in looks
        ]

    @property
    def at_limit(self) -> bool:
        return at_limit(self.protocol, len(self.trained_rounds))

    @cached_property
    def freeze(self) -> Freeze | None:
        return self.review.freezes.filter(ended_at=None).defer("scores").first()

    @cached_property
    def cut(self) -> Cut | None:
        return self.freeze.cuts.last() if self.freeze else None

    @cached_property
    def overtaken(self) -> bool:
        """The request's meaning has changed since the freeze."""
        revisions = self.review.requests.filter(change__in=DOUBTS)
        return bool(self.freeze and revisions.filter(version__gt=self.freeze.request_version).exists())

    @cached_property
    def uncoded(self) -> AbstractBitMap:
        """In scope, and with text."""
        review = self.review
        in_scope = within_scope(review, numbers_for_review(review.matter))
        return in_scope - judgments_of(review).coded - numbers_without_text(review)

    @cached_property
    def may_train(self) -> AbstractBitMap:
        review = self.review
        return self.uncoded - held_out(review.field_id) - reserved(review) - unopenable_in(review)

    @cached_property
    def to_read(self) -> AbstractBitMap:
        """What is left of the open round, or of what the cut-off sent to reviewers."""
        if self.cut:
            return (stored_set(self.cut.to_review_id) & self.uncoded) - unopenable_in(self.review)
        return (BitMap(self.open_round.numbers if self.open_round else ()) & self.uncoded) - unopenable_in(self.review)

    @cached_property
    def unclassed(self) -> AbstractBitMap:
        """Loaded, given text, brought into scope or uncoded again since the cut-off."""
        if not (cut := self.cut):
            return BitMap()
        return self.uncoded - stored_set(cut.to_review_id) - stored_set(cut.accepted_id) - stored_set(cut.rejected_id)

    @cached_property
    def validation(self) -> Validation | None:
        if not (self.cut and (sample := self.elusion) and sample.counted_frame_id):
            return None
        frame, accepted = stored_set(sample.counted_frame_id), stored_set(self.cut.accepted_id)
        return validate(
            [(number, relevant) for number, relevant, _ in sample.answers or []],
            accepted,
            frame=len(frame),
            accepted_in_frame=len(frame & accepted),
            found=sample.found or 0,
            confidence=sample.confidence,
        )

    def _finished(self, kind: str) -> list[Sample]:
        return [each for each in self.samples if each.kind == kind and each.counts and not meaning_changed(each)]


@lru_cache(maxsize=4)
def _scores(freeze: int, digest: str) -> np.ndarray:
    return np.frombuffer(bytes(Freeze.objects.get(pk=freeze).scores), "<f4")
