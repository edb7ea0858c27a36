from django.apps import AppConfig


class IngestConfig(AppConfig):
    name = "apps.ingest"

    def ready(self) -> None:
        from apps.documents.viewing import register_panel
        from apps.ingest.sweeping import sweep_now_and_then
        from apps.matters.helping import register_helper
        from apps.matters.jobs import register_job
        from apps.matters.signals import sweep

        register_job("load", "apps.ingest.pipeline.run_load", adds_documents=True)
        register_job("withdraw", "apps.ingest.withdrawing.run_withdrawal")
        for kind in ("retry", "replace", "bring-back"):
            register_job(kind, "apps.ingest.rereading.run_rereading", adds_documents=True)
        register_helper("desks", "apps.ingest.fanning.serve_at_desks")
        register_panel("apps.ingest.exception_views.panel")
        sweep.connect(lambda **_: sweep_now_and_then(), weak=False)
