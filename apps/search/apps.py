from django.apps import AppConfig


class SearchConfig(AppConfig):
    name = "apps.search"

    def ready(self) -> None:
        from apps.documents.builders import register_builder
        from apps.matters.jobs import register_job
        from apps.search.fields import register_filters

        register_builder(update="apps.search.indexing.update_index", rebuild="apps.search.indexing.rebuild_index")
        register_job("index", "apps.search.indexing.run_indexing")
        register_filters("apps.search.document_filters.filters")
        register_filters("apps.search.review_filters.filters")
