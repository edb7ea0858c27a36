from django.apps import AppConfig


class MattersConfig(AppConfig):
    name = "apps.matters"

    def ready(self) -> None:
        from apps.matters.jobs import resend_lapsed_jobs
        from apps.matters.signals import sweep

        sweep.connect(lambda **_: resend_lapsed_jobs(), weak=False)
