from django.apps import AppConfig


class ProductionsConfig(AppConfig):
    name = "apps.productions"

    def ready(self) -> None:
        from apps.productions.privilege import registering as privilege

        privilege.register()
