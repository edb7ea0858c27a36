from apps.matters import helping
from apps.matters.jobs import run_job
from apps.matters.models import Job, Matter
from reviewplatform.celery import app


@app.task
def run(job_id: int) -> None:
    for job in Job.objects.filter(pk=job_id).select_related("matter"):
        run_job(job, wait=False, patient=True)


@app.task
def assist(matter_id: int, kind: str, place: str) -> None:
    for matter in Matter.objects.filter(pk=matter_id):
        helping.assist(matter, kind, place)
