from django.apps import AppConfig


class WorkspaceConfig(AppConfig):
    name = "apps.workspace"

    def ready(self) -> None:
        from apps.matters.signals import owed_work, sweep
        from apps.workspace.keeping.sweeping import owed_operations, resend_lapsed_operations

        owed_work.connect(owed_operations)
        sweep.connect(lambda **_: resend_lapsed_operations(), weak=False)
