from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.matters.core import rounding
from apps.reports.curves import batches_of, score_bins
from apps.reports.verdict import low_richness, next_step, verdict
from apps.validation.certificates.standing import CertificateStatus, Stage
from apps.validation.core.certificate import Draws
from apps.validation.core.intervals import Interval
from apps.validation.core.recall import Costly
from apps.validation.templatetags.agreement import measured, spanned


def standing(stage, hits=0, **figures):
    hit = np.arange(30) < hits
    given = {"documents": 1000, "read": 200, "unread": 800, "found": 100, "target": 0.8, "confidence": 0.95}
    given |= {"complete": True, "number": 1, "ledger_position": 200, "drawn": 30, "unopenable": []}
    return CertificateStatus(stage=stage, draws=Draws(hit + 800, hit + 100, hit, hit), **given | figures)


CERTIFIED = {"bound": 0.8399, "estimate": 0.9434, "relevant": Interval(101, 106, 119), "may_stop": True}
WIDE = {"estimate": 0.5, "relevant": Interval(105, 200, 700)}


@pytest.mark.parametrize(
    ("status", "said", "action"),
    [
        (
            standing(Stage.CERTIFIED, 1, **CERTIFIED),
            "At least 83% of the relevant documents are found, with 95% confidence; the best estimate is 94%. "
            "You may stop.",
            "close",
        ),
        (standing(Stage.CERTIFIED, **CERTIFIED | {"estimate": 1.0}), "the best estimate is over 99%. You may", "close"),
        (standing(Stage.CERTIFIED, **CERTIFIED | {"target": 0.835}), "At least 83.9% of", "close"),
        (standing(Stage.CERTIFIED, **CERTIFIED, unread=0), "scope that can be opened has been read", "close"),
        (standing(Stage.CERTIFIED, may_stop=True, found=0, most_relevant=0), "confidence, there is none.", "close"),
        (
            standing(Stage.CERTIFYING, bound=0.7999, estimate=1.0, relevant=Interval(100, 100, 125)),
            "At least 79% of the relevant documents are found, with 95% confidence. Keep reviewing",
            "review",
        ),
        (
            standing(Stage.CERTIFYING, 1, bound=0.53, estimate=1.0, relevant=Interval(100, 100, 188)),
            "with 95% confidence. Keep reviewing",
            "review",
        ),
        (standing(Stage.CERTIFIED, **CERTIFIED, unread=790), "leaves out 10 unread documents marked", "close"),
        (standing(Stage.CLOSED, **CERTIFIED, vouched=150), "takes 150 imported decisions as read", "reopen"),
        (standing(Stage.CERTIFIED, **CERTIFIED, number=3), "It is certificate 3 of this review", "close"),
        (standing(Stage.PILOT, 3, **WIDE), "Roughly 50% of the relevant documents are found, but it could", "review"),
        (standing(Stage.PILOT, 2, **WIDE, complete=False), "Anywhere from 14% to 96% of the relevant", "complete"),
        (standing(Stage.NO_EVIDENCE), "It is too soon to say", "review"),
        (standing(Stage.NO_EVIDENCE, read=0, found=0), "Nobody has read a document yet", "review"),
        (standing(Stage.NO_EVIDENCE, documents=0, read=0, found=0), "There is no document", "load"),
        (standing(Stage.OFF), "switched off", "review"),
        (standing(Stage.CLOSED, 1, **CERTIFIED), "the best estimate is 94%. The review is closed.", "reopen"),
        (standing(Stage.CLOSED), "were missed. The review is closed, with its target not certified.", "reopen"),
    ],
)
def test_each_stage_has_its_sentence_and_its_next_step(status, said, action):
    assert said in verdict(status, "relevant")
    assert ("You may stop" in verdict(status, "relevant")) == (status.stage == Stage.CERTIFIED)
    assert next_step(status).action == action


@pytest.mark.parametrize("stage", [Stage.CERTIFIED, Stage.CLOSED])
def test_an_audit_under_the_target_is_told_beside_the_verdict(stage):
    status = standing(stage, 1, **CERTIFIED)
    assert "recall at 73.4% (43.8% to 92.4%)" in next_step(status, Interval(0.4389, 0.734, 0.9231)).sentence
    assert next_step(status, Interval(0.7, 0.85, 0.95)) == next_step(status)


def test_intervals_are_rounded_outwards_and_nothing_short_of_all_is_100():
    assert rounding.between(Interval(0.79999, 0.85, 0.90001)) == "79.9% to 90.1%"
    assert spanned(Interval(-0.0001, 0.2, 0.4001), False) == "−0.001 to 0.401"
    assert measured(0.9999) == "99.99%"


def test_the_warning_of_low_richness_gives_its_figures():
    status = standing(Stage.NO_EVIDENCE, costly=Costly(4, 0.004, 2400, 760, 800))
    assert (
        "about 4 among 1,000 (0.4%). Certifying would take at least 760 random draws (15 hours), "
        "against 800 documents (16 hours) to read all the rest."
    ) in low_richness(status, "relevant", 50)


@given(st.integers(0, 10**6), st.integers(1, 10**6), st.integers(500, 999))
def test_a_printed_bound_never_claims_more_than_the_true_one(found, missed, thousandths):
    share, exact = found / (found + missed), Decimal(100 * found) / (found + missed)
    low, high = (Decimal(text[:-1]) for text in (rounding.at_least(share, thousandths / 1000), rounding.at_most(share)))
    assert exact - 1 < low <= exact <= high < exact + 1
    assert (low * 10 >= thousandths) == (exact * 10 >= thousandths)


def test_guesses_have_two_digits():
    assert [rounding.about(n) for n in (0, 0.04, 3.26, 9.97, 1249)] == ["0", "under 0.1", "3.3", "10", "1,200"]
    assert [rounding.money(*pair) for pair in ((12_345, "$"), (7.8, "EUR"), (0.5, ""))] == ["$12,000", "EUR 8", "0.50"]


@given(st.lists(st.lists(st.floats(-50, 50, width=32) | st.just(-np.inf)), min_size=3, max_size=3))
def test_every_ranked_document_is_in_one_bin(kinds):
    bins = score_bins(*(np.array(scores, np.float32) for scores in kinds))
    totals = [sum(getattr(each, kind) for each in bins) for kind in ("unread", "relevant", "not_relevant")]
    assert totals == [np.isfinite(scores).sum() for scores in kinds]
    assert len(bins) <= 51


def test_batches_span_a_long_review():
    batches = batches_of(np.arange(10_100) < 1000)
    assert [(batch.first, batch.precision) for batch in batches[1:3]] == [(501, 1), (1001, 0)]
    assert batches[-1].last == 10_000
