import pytest

from apps.analytics.clusters.drawing import Tile
from apps.analytics.core.cluster_map import Box


@pytest.mark.parametrize(
    ("figure", "width", "shown"),
    [("1 of 9 relevant", 200, "1 of 9 relevant"), ("1 of 9 relevant", 80, "1 of 9"), ("Unread", 20, "Unread")],
)
def test_a_narrow_tile_drops_its_figures_word_and_does_not_cut_it(figure, width, shown):
    assert Tile(None, "", Box(0, 0, width, 100), "shade1", figure, []).fitted_figure == shown
