from django.apps import AppConfig


def _warm_up(queue: str, **_: object) -> None:
    if queue == "training":
        from apps.modeling.rounds import warm_up

        warm_up()


class ModelingConfig(AppConfig):
    name = "apps.modeling"

    def ready(self) -> None:
        from apps.coding.signals import decisions_recorded, field_retiring
        from apps.documents.builders import register_builder
        from apps.documents.signals import document_reworded, documents_withdrawn
        from apps.documents.viewing import register_panel
        from apps.matters.jobs import register_job
        from apps.matters.mending import register_mender
        from apps.matters.signals import owed_work, sweep, worker_starting
        from apps.modeling.encoding.models import displace_vectors, erase_vectors
        from apps.modeling.preparation.models import JOB as PREPARATION
        from apps.modeling.reviews import refuse_if_reviewed
        from apps.modeling.scheduling import owed_rounds, resend_lapsed_rounds, train_on
        from apps.modeling.seeds import models  # noqa: F401
        from apps.modeling.suggestions.switching import send_those_behind

        register_builder(
            update="apps.modeling.features.update_features",
            rebuild="apps.modeling.features.rebuild_features",
            follows=True,
        )
        register_builder(
            update="apps.modeling.scheduling.rank_new_documents", rebuild="apps.modeling.rounds.rank_again"
        )
        suggestions = "apps.modeling.suggestions.training"
        register_builder(update=f"{suggestions}.leave_to_sweeper", rebuild=f"{suggestions}.suggest_again")
        sweep.connect(lambda **_: send_those_behind(), weak=False)
        decisions_recorded.connect(
            lambda codings, more_to_come, **_: None if more_to_come else train_on(codings), weak=False
        )
        field_retiring.connect(lambda field, **_: refuse_if_reviewed(field), weak=False)
        sweep.connect(lambda **_: resend_lapsed_rounds(), weak=False)
        documents_withdrawn.connect(lambda write, numbers, **_: erase_vectors(write.matter, numbers), weak=False)
        document_reworded.connect(lambda write, number, **_: displace_vectors(write.matter, [number]), weak=False)
        owed_work.connect(owed_rounds)
        mending = "apps.modeling.mending"
        for name, mend in {
            "features": f"{mending}.mend_features",
            "scores": f"{mending}.mend_scores",
            "suggestions": f"{suggestions}.suggest_again",
        }.items():
            register_mender(name, label=f"the {name}", is_damaged=f"{mending}.{name}_are_damaged", mend=mend)
        worker_starting.connect(_warm_up)
        register_job(PREPARATION, "apps.modeling.preparation.changes.build")
        register_panel("apps.modeling.views.panel")
