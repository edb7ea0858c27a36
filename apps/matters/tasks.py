from apps.matters.jobs import run_job
from apps.matters.models import Job
from reviewplatform.celery import app


@app.task
def run(job_id: int) -> None:
    for job in Job.objects.filter(pk=job_id).select_related("matter"):
        run_job(job, wait=False, patient=True)
