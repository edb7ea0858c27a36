from django.apps import AppConfig


class WorkspaceConfig(AppConfig):
    name = "apps.workspace"

    def ready(self) -> None:
        from apps.matters.signals import sweep
        from apps.workspace.keeping.sweeping import resend_lapsed_operations

        sweep.connect(lambda **_: resend_lapsed_operations(), weak=False)
