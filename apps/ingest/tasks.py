from apps.ingest.models import Load
from reviewplatform.celery import app


@app.task
def join(load_id: int) -> None:
    from apps.ingest.fanning import join_load  # The training worker has no use for the readers.

    for load in Load.objects.filter(pk=load_id, all_read=False).select_related("matter"):
        join_load(load)
