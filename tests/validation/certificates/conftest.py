from dataclasses import asdict
from itertools import count
from uuid import uuid4

import pytest

from apps.coding import ledger
from apps.coding.decisions import Origin
from apps.coding.models import Decision
from apps.matters.writes import writing
from apps.modeling.reviews import create_review
from apps.validation.certificates import beginning, planning
from apps.validation.core.schedule import Plan


@pytest.fixture(autouse=True)
def repeatable_seeds(monkeypatch):
    seeds = count(1)
    monkeypatch.setattr(beginning, "new_seed", lambda: f"5eed{next(seeds):028}")


@pytest.fixture
def review(matter, add_texts):
    """Of 300 documents, d0 to d299, all loaded. The first 40 are about the request."""
    add_texts(**{f"d{n}": f"{'pipeline leak' if n < 40 else 'lunch menu'} note{'z' * (n % 9)}" for n in range(300)})
    review = create_review(matter, name="Leaks", request="pipeline leak", complete=True, actor=None)
    review.seed = 1
    review.save(update_fields=["seed"])
    return review


@pytest.fixture
def draw_at(monkeypatch):
    """draw_at(0.5) fixes the share of draws. Any schedule is as valid as another."""
    return lambda share: monkeypatch.setattr(planning, "plan_for", lambda *_, **__: Plan(share, False, None))


@pytest.fixture
def code(review, supervisor):
    """code(numbers, value) records decisions straight into the ledger; by default as read."""

    def record(numbers, value, actor=supervisor, **origin):
        origin = asdict(Origin("viewer", **origin))
        made = [Decision(field=review.field, number=n, value=value, key=uuid4().hex, **origin) for n in numbers]
        with writing(review.matter, actor) as write:
            ledger.append(write, made, "decisions.made")

    return record
