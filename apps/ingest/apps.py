from django.apps import AppConfig


class IngestConfig(AppConfig):
    name = "apps.ingest"

    def ready(self) -> None:
        from apps.matters.jobs import register_job

        register_job("load", "apps.ingest.pipeline.run_load")
