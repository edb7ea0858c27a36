from apps.modeling.models import Review
from apps.modeling.rounds import run_round
from apps.modeling.suggestions.training import catch_up
from reviewplatform.celery import app


@app.task
def train(review_id: int) -> None:
    for review in Review.objects.filter(pk=review_id).select_related("matter"):
        run_round(review, only_if_called=True)


@app.task
def suggest(field_id: int) -> None:
    catch_up(field_id)
