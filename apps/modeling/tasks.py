from apps.modeling.lanes import answer_call
from apps.modeling.models import Review
from apps.modeling.suggestions.training import catch_up
from reviewplatform.celery import app


@app.task
def train(review_id: int) -> None:
    for review in Review.objects.filter(pk=review_id).select_related("matter"):
        answer_call(review)


@app.task
def suggest(field_id: int) -> None:
    catch_up(field_id)
