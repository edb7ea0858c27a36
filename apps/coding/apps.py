from django.apps import AppConfig


class CodingConfig(AppConfig):
    name = "apps.coding"

    def ready(self) -> None:
        from apps.coding.fields import add_standard_fields
        from apps.matters.signals import matter_created

        matter_created.connect(lambda write, **_: add_standard_fields(write), weak=False)
