"""A read-only check of everything that a matter stores."""

from collections.abc import Iterator

from django.core.exceptions import ObjectDoesNotExist
from django.db.models import Count

from apps.analytics.analyses import analysis_faults
from apps.coding.ledger import ledger_faults
from apps.documents.models import Document
from apps.documents.natives import native_faults
from apps.documents.numbers import numbers_issued
from apps.documents.sets import set_faults
from apps.ingest.page_checks import page_faults
from apps.matters.audit import chain_faults
from apps.matters.jobs import ACTIVE
from apps.matters.models import Matter
from apps.matters.progress import Progress
from apps.modeling.checking import model_faults
from apps.modeling.seeds.seeding import seed_faults
from apps.modeling.suggestions.training import suggestion_faults
from apps.productions.checks.overriding import override_faults
from apps.productions.clawback.checking import clawback_faults
from apps.productions.guests.snapshots import release_faults
from apps.productions.imaging.images import image_faults
from apps.productions.privilege.checking import privilege_faults
from apps.productions.redaction.checking import redaction_faults
from apps.productions.volumes.checking import volume_faults
from apps.protocols.records import protocol_faults
from apps.reports.pack.packs import pack_faults
from apps.reports.studies.checking import study_faults
from apps.search.indexing import index_faults
from apps.validation.audits.checking import audit_faults
from apps.validation.certificates.checking import certificate_faults
from apps.validation.samples.checking import sample_faults


def matter_faults(matter: Matter, progress: Progress) -> Iterator[str]:
    checks = [chain_faults, ledger_faults, _numbering_faults, native_faults, page_faults, set_faults, _derived_faults]
    checks += [certificate_faults, sample_faults, audit_faults, seed_faults, study_faults, protocol_faults]
    checks += [image_faults]
    checks += [redaction_faults]
    checks += [volume_faults, override_faults]
    checks += [privilege_faults]
    checks += [release_faults, clawback_faults]
    checks += [analysis_faults]
    checks += [pack_faults]
    for done, check in enumerate(checks):
        progress("Verifying", done, len(checks))
        try:
            yield from check(matter)
        except (ValueError, TypeError, LookupError, ArithmeticError, AttributeError, ObjectDoesNotExist) as error:
            # An edited row can hold anything. What was found so far names it, and the other checks still run.
            name = check.__name__.strip("_").removesuffix("_faults")
            yield f"The {name} check could not finish, as something stored makes no sense ({type(error).__name__})."


def _numbering_faults(matter: Matter) -> Iterator[str]:
    issued = numbers_issued(matter)
    stored = Document.objects.of(matter, stop=issued).aggregate(documents=Count("pk"), texts=Count("text"))
    for what, count in stored.items():
        if count != issued:
            yield f"{issued:,} documents were loaded, but {count:,} {what} are stored."


def _derived_faults(matter: Matter) -> Iterator[str]:
    # While a job runs, derived files may rightly lag behind the documents.
    expected = 0 if matter.jobs.filter(state__in=ACTIVE).exists() else numbers_issued(matter)
    for check in (model_faults, index_faults, suggestion_faults):
        yield from (f"{fault} `rebuild {matter.slug}` mends this." for fault in check(matter, documents=expected))
