"""How volumes join the rest of the platform."""

from collections.abc import Sequence

from pyroaring import BitMap

from apps.documents.signals import documents_withdrawing
from apps.matters.errors import Refusal
from apps.matters.jobs import register_job
from apps.matters.writes import Write
from apps.productions.volumes.records import STANDING

JOB, RECHECK = "production", "volume-recheck"


def register() -> None:
    register_job(JOB, "apps.productions.volumes.building.run_volume")
    register_job(RECHECK, "apps.productions.volumes.late_claims.run_recheck")
    documents_withdrawing.connect(_refuse_withdrawal)


def _refuse_withdrawal(*, write: Write, numbers: Sequence[int], **_: object) -> None:
    for volume in write.matter.volumes.filter(state__in=STANDING):
        if volume.outgoing.documents.intersect(BitMap(numbers)):
            raise Refusal(f"Some of these documents are in the production volume {volume}.")
