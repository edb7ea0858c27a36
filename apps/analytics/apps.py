from django.apps import AppConfig


class AnalyticsConfig(AppConfig):
    name = "apps.analytics"

    def ready(self) -> None:
        from apps.analytics import scheduling
        from apps.documents.builders import register_builder
        from apps.matters.jobs import register_job
        from apps.matters.signals import sweep
        from apps.modeling.signals import features_switched

        here = "apps.analytics"
        register_builder(
            update=f"{here}.scheduling.call_for_analysis", rebuild=f"{here}.scheduling.call_for_new_analysis"
        )
        register_job(scheduling.KIND, f"{here}.scheduling.run_analysis")
        sweep.connect(lambda **_: scheduling.start_called_jobs(), weak=False)
        features_switched.connect(lambda matter, **_: scheduling.call_for_analysis(matter), weak=False)
