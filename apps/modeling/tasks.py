import time

from apps.modeling.lanes import answer_call
from apps.modeling.models import Review
from apps.modeling.resting import is_resting, rest_if_crowded
from apps.modeling.suggestions.training import catch_up
from reviewplatform.celery import app


@app.task
def train(review_id: int) -> None:
    for review in Review.objects.filter(pk=review_id).select_related("matter"):
        if not is_resting(review):
            began = time.monotonic()
            answer_call(review)
            rest_if_crowded(review, time.monotonic() - began)


@app.task
def suggest(field_id: int) -> None:
    catch_up(field_id)
