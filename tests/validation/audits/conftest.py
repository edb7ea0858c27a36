import pytest

from apps.coding.decisions import Origin, code_document
from apps.documents.models import Document
from apps.validation.audits.auditing import draw_audit

FIRST_REVIEW = {"pipe0": True, "pipe1": True, "pipe2": True, "lunch0": True, "pipe3": False, "golf0": False}


@pytest.fixture
def coded(review, reviewer):
    """Rae has wrongly kept lunch0 and wrongly rejected pipe3."""
    for name, relevant in FIRST_REVIEW.items():
        document, values = Document.objects.get(identifier=name), {review.field.name: relevant}
        code_document(review.matter, document, values, key=name, origin=Origin(review.queue), actor=reviewer)
    return review


@pytest.fixture
def auditor(member):
    return member("aud")


@pytest.fixture
def draw(coded, supervisor):
    def make(*auditors, unread=2):
        sizes = {"relevant": 500, "not_relevant": 500, "unread": unread}
        return draw_audit(coded, auditors=auditors, sizes=sizes, actor=supervisor)

    return make
