from apps.documents.core.disk import draft_for
from apps.modeling.orders import refresh_orders


def test_refreshing_removes_unused_orders_but_not_one_that_is_being_written(matter):
    folder = matter.folder / "orders"
    with draft_for(folder / "new.npy") as draft:
        draft.touch()
        (folder / "unused.npy").touch()
        refresh_orders(matter)
    assert [path.name for path in folder.iterdir()] == ["new.npy"]
