from apps.documents.exporting import register_columns
from apps.documents.viewing import register_panel
from apps.matters.jobs import register_job
from apps.search.fields import register_bates, register_filters
from apps.search.listing.added_columns import register_list_column


def register() -> None:
    """The jobs of the productions' pages, and productions in search, lists, exports and the viewer."""
    asking, finding = "apps.productions.volumes.asking", "apps.productions.volumes.finding"
    register_job("production-check", f"{asking}.run_step")
    register_job("production-overlay", f"{asking}.run_overlay")
    register_filters(f"{finding}.filters", first=True)
    register_bates(f"{finding}.with_bates")
    register_list_column("produced_as", "Produced as", f"{finding}.produced_as")
    register_columns(f"{finding}.export_columns", "produced_as")
    register_panel(f"{finding}.panel")
