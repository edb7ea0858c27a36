from django.apps import AppConfig
from django.utils.module_loading import import_string


class WorkspaceConfig(AppConfig):
    name = "apps.workspace"

    def ready(self) -> None:
        from apps.matters.jobs import register_job
        from apps.matters.signals import owed_work, sweep, web_starting
        from apps.workspace.keeping.sweeping import owed_operations, resend_lapsed_operations

        register_job("demo", "apps.workspace.demo.filling.fill_demo")
        owed_work.connect(owed_operations)
        sweep.connect(lambda **_: resend_lapsed_operations(), weak=False)
        web_starting.connect(lambda **_: import_string("apps.workspace.warming.warm_up")(), weak=False)
