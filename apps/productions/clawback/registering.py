"""How clawbacks reach the earlier apps."""

from collections.abc import Sequence
from typing import Any

from pyroaring import BitMap

from apps.documents.signals import documents_arrived, documents_withdrawing
from apps.matters.audit import register_mask
from apps.matters.errors import Refusal
from apps.matters.jobs import register_job
from apps.matters.writes import Write
from apps.productions.clawback.records import sequestered, still_sealed

HERE = "apps.productions.clawback"


def register() -> None:
    register_job("clawback-search", f"{HERE}.recalling.run_search")
    register_job("clawback-replace", f"{HERE}.replacing.run_replacing")
    register_job("sequester-search", f"{HERE}.sequestering.run_search")
    register_job("sequester", f"{HERE}.sequestering.run_purge")
    register_job("unsequester", f"{HERE}.sequestering.run_restoring")
    register_mask(f"{HERE}.masking.mask_entries")
    documents_arrived.connect(_seal_returning)
    documents_withdrawing.connect(_refuse_if_sequestered)


def _seal_returning(write: Write, numbers: Sequence[int], **_: Any) -> None:
    if numbers and still_sealed(write.matter).exists():
        from apps.productions.clawback.arrivals import seal_returning  # This module is loaded at every start.

        seal_returning(write, numbers)


def _refuse_if_sequestered(write: Write, numbers: Sequence[int], **_: Any) -> None:
    if sequestered(write.matter).intersect(BitMap(numbers)):
        raise Refusal("Some of these documents are sequestered, and must be kept until that claim is settled.")
