import pytest

from apps.coding.models import Decision
from apps.matters.models import Counters
from apps.queues.models import Assignment
from benchmarks.firm_checks import Rankings, faults
from benchmarks.firm_people import Acknowledged


def test_the_checker_finds_a_lost_a_doubled_and_a_twice_leased_decision(review, desk, reviewer, supervisor):
    before, told, served = Counters.objects.get(pk=review.matter_id), [], set()

    def code(person, document):
        receipt = desk(person).decide(document)
        told.append(Acknowledged(person.username, receipt["key"], document, True, receipt["position"], at=100))

    def found():
        return sorted({fault.partition(":")[0] for fault in faults(review, before, told, served)})

    first, second, third = held = desk(reviewer).next(3)
    served |= {(document, reviewer.username) for document in held}
    code(reviewer, first)
    code(reviewer, second)
    assert found() == []

    code(reviewer, first)
    assert found() == ["Doubled"]

    Decision.objects.filter(key=told[1].key).delete()
    assert found() == ["Doubled", "Lost"]

    # The audit log alone shows this one, since the benchmark is not told what the supervisor was served.
    Assignment.objects.filter(state=Assignment.State.LEASED).delete()
    assert third in desk(supervisor).next(3)
    assert found() == ["Doubled", "Leased twice", "Lost"]

    rankings = Rankings(review)
    rankings.seen += [(told[0].position, 101.5), (told[2].position, 112)]
    assert rankings.lags(told) == pytest.approx([1.5, 12, 12])
