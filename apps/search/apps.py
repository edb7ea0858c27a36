from django.apps import AppConfig


class SearchConfig(AppConfig):
    name = "apps.search"

    def ready(self) -> None:
        from apps.documents.builders import register_builder
        from apps.documents.signals import documents_withdrawn
        from apps.documents.viewing import register_marker, register_panel
        from apps.matters.jobs import register_job
        from apps.matters.mending import register_mender
        from apps.matters.signals import sweep
        from apps.modeling.searches import register_searches
        from apps.search.fields import register_filters
        from apps.search.listing.export_files import remove_exports, remove_old_exports
        from apps.search.rankings import register_ranking

        register_builder(
            update="apps.search.indexing.update_index", rebuild="apps.search.indexing.rebuild_index", follows=True
        )
        indexing = "apps.search.indexing"
        register_mender(
            "index",
            label="the search index",
            is_damaged=f"{indexing}.index_is_damaged",
            mend=f"{indexing}.update_index",
        )
        register_job("export-results", "apps.search.listing.exports.run_export")
        documents_withdrawn.connect(lambda write, **_: remove_exports(write.matter), weak=False)
        sweep.connect(lambda **_: remove_old_exports(), weak=False)
        register_filters("apps.search.document_filters.filters")
        register_filters("apps.search.saved.filters.filters")
        register_filters("apps.search.bulk.filters.filters")
        register_filters("apps.search.terms.reports.filters")
        register_filters("apps.search.rules.applying.filters")
        register_filters("apps.search.review_filters.filters")
        register_filters("apps.search.suggestion_filters.filters")

        register_job("bulk-preview", "apps.search.bulk.previewing.run_counting")
        register_job("bulk-code", "apps.search.bulk.applying.run_coding")
        register_job("bulk-undo", "apps.search.bulk.applying.run_undo")
        register_marker("apps.search.highlights.lists.marker_of")

        reviews = "apps.search.saved.for_reviews"
        register_searches(reviews)
        register_builder(update=f"{reviews}.follow_loads", rebuild=f"{reviews}.follow_loads")  # After the index.
        register_ranking("plain", f"{reviews}.plain_order", label="Plain order, family by family")
        register_ranking("bm25", f"{reviews}.bm25_order", label="Keywords (BM25)")

        rules = "apps.search.rules"
        register_job("term-report", "apps.search.terms.counting.run_report")
        register_job("rule-base", f"{rules}.assessing.run_assessment")
        register_panel(f"{rules}.views.panel")
        register_ranking(
            "rules", f"{rules}.applying.ranking", label="By rule base", choices=f"{rules}.applying.ranking_choices"
        )
