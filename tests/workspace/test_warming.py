from datetime import timedelta

from django.utils import timezone

from apps.matters.matters import create_matter
from apps.modeling.judgments import judgments_of
from apps.workspace import warming


def test_a_web_process_reads_the_large_matters_in_use_and_changes_nothing(review, desk, reviewer, monkeypatch):
    matter = review.matter
    create_matter(name="Empty", slug="empty")
    desk(reviewer).post("decisions/", 201, document=desk(reviewer).post("next/", 200)["order"][0], relevant=True)
    assert warming.matters_in_use() == []
    monkeypatch.setattr(warming, "LARGE", 61)  # Its documents, and one decision.
    assert warming.matters_in_use() == [matter]

    entries = matter.audit_entries.count()
    results = [read() for read in warming.readings([matter])]
    assert matter.audit_entries.count() == entries
    assert results[0] is judgments_of(review) and len(results[0].rows) == 1

    matter.audit_entries.update(at=timezone.now() - warming.RECENT - timedelta(hours=1))
    assert warming.matters_in_use() == []
