from django.apps import AppConfig
from django.utils.module_loading import import_string


class ValidationConfig(AppConfig):
    name = "apps.validation"

    def ready(self) -> None:
        from apps.coding.blindness import register_blind_work
        from apps.matters.jobs import register_job
        from apps.matters.signals import sweep
        from apps.queues.mixers import register_mixer
        from apps.search.terms.estimates import register_evidence

        register_mixer("apps.validation.certificates.mixing.mixer")
        register_blind_work("apps.validation.audits.blindness.under_audit")
        register_evidence("apps.validation.samples.terms.evidence_for")
        register_job("read-import", "apps.validation.agreement.imports.read_import")
        register_job("score-out-of-fold", "apps.validation.agreement.scoring.run_scoring")
        sweep.connect(lambda **_: import_string("apps.validation.agreement.second_reviews.top_up_shares")(), weak=False)
