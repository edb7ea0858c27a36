import pytest

from apps.analytics.analyses import analyze
from apps.analytics.topics.choosing import choose_topics
from apps.matters.progress import silent
from apps.modeling.reviews import create_review

SUBJECTS = {
    "pipe": "The pipeline is leaking at the compressor",
    "weld": "Welding of the seams was faulty",
    "lunch": "Lunch menu with soup",
    "golf": "Golf outing on Friday",
}


@pytest.fixture
def review(matter, add_texts):
    add_texts(**{f"{name}{n}": text for name, text in SUBJECTS.items() for n in range(4)}, blank="12 of them")
    return create_review(matter, name="Leaks", request="pipeline leak", certify=False, actor=None)


@pytest.fixture
def fit(review):
    def run(count=None, **options):
        choose_topics(review.matter, count, actor=None)
        analyze(review.matter, silent, ["topics"], **options)

    return run
