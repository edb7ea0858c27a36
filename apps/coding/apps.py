from django.apps import AppConfig


class CodingConfig(AppConfig):
    name = "apps.coding"

    def ready(self) -> None:
        from apps.coding.decisions import refuse_if_coded
        from apps.coding.fields import add_standard_fields
        from apps.documents.signals import documents_withdrawing
        from apps.documents.viewing import register_panel
        from apps.matters.jobs import register_job
        from apps.matters.signals import matter_created

        matter_created.connect(lambda write, **_: add_standard_fields(write), weak=False)
        documents_withdrawing.connect(lambda write, numbers, **_: refuse_if_coded(write.matter, numbers), weak=False)
        register_job("import-decisions", "apps.coding.importing.run_import")
        register_panel("apps.coding.views.panel")
