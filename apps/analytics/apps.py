from django.apps import AppConfig


class AnalyticsConfig(AppConfig):
    name = "apps.analytics"

    def ready(self) -> None:
        from apps.analytics import scheduling
        from apps.documents.builders import register_builder
        from apps.documents.exporting import register_columns
        from apps.documents.reach import register_threads
        from apps.documents.viewing import register_marker, register_panel, register_threading
        from apps.matters.helping import register_helper
        from apps.matters.jobs import register_job
        from apps.matters.mending import register_mender
        from apps.matters.signals import sweep
        from apps.modeling.signals import features_mended, features_switched
        from apps.search.fields import register_filters
        from apps.search.rankings import register_ranking
        from apps.search.saved.thinning import register_suppressor

        here = "apps.analytics"
        register_builder(
            update=f"{here}.scheduling.call_after_load",
            rebuild=f"{here}.scheduling.call_for_new_analysis",
            restore=f"{here}.scheduling.call_after_load",
        )
        register_filters(f"{here}.threads.filters.filters")
        register_threads(f"{here}.threads.reading.with_threads")
        register_threading(f"{here}.threads.viewing.beside")
        register_suppressor(f"{here}.threads.reading.suppressed_among")
        register_columns(f"{here}.threads.exporting.columns", "thread", "inclusive")
        register_job(scheduling.KIND, f"{here}.scheduling.run_analysis")
        register_helper("analyses", f"{here}.analyses.help_analyze")
        sweep.connect(lambda **_: scheduling.start_called_jobs(), weak=False)
        features_switched.connect(lambda matter, **_: scheduling.call_for_analysis(matter), weak=False)
        features_mended.connect(lambda matter, **_: scheduling.call_if_analysed(matter), weak=False)
        register_mender(
            "analyses",
            label="the analyses",
            is_damaged=f"{here}.mending.analyses_are_damaged",
            mend=f"{here}.mending.mend_analyses",
        )

        register_filters(f"{here}.clusters.filters.filters")
        register_job("cluster", f"{here}.clusters.building.run_clustering")
        register_filters(f"{here}.topics.filters.filters")
        register_filters(f"{here}.concepts.filters.filters")
        register_ranking("concept", f"{here}.concepts.filters.concept_order", label="Likeness to a text (concepts)")
        register_ranking("like", f"{here}.concepts.filters.like_order", label="Likeness to a document")
        register_filters(f"{here}.duplicates.filters.filters")
        register_panel(f"{here}.duplicates.views.panel")

        register_filters(f"{here}.people.filters.filters", first=True)
        register_filters(f"{here}.personal.filters.filters", first=True)
        register_marker(f"{here}.personal.marking.marker_of")
