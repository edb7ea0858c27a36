"""The registry of the columns that later apps add to the document list."""

ADDED: dict[str, tuple[str, str]] = {}  # By key, the label and the provider.


def register_list_column(key: str, label: str, provider: str) -> None:
    """The dotted path of `function(matter, numbers)`, which returns the values of those that have one, by number."""
    ADDED[key] = label, provider
