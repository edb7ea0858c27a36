from apps.workspace.models import Operation
from reviewplatform.celery import app


@app.task
def operate(operation_id: int) -> None:
    from apps.workspace.keeping.operations import run_operation

    for operation in Operation.objects.filter(pk=operation_id):
        run_operation(operation, wait=False)
