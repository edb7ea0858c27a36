import numpy as np
import pytest

from apps.modeling.core.latent import KINDS, latent_space, remove_other_lineages
from apps.modeling.core.store import Source, open_features
from apps.modeling.core.writer import FeatureWriter

# The first two share no word, but keep the same company.
TEXTS = ["car", "automobile", "soup", ""] + ["car engine wheel", "automobile engine wheel", "soup salad lunch"] * 12
ALL = np.arange(len(TEXTS))


@pytest.mark.parametrize("kind", KINDS)
def test_words_that_keep_the_same_company_are_near(publish, kind):
    space = latent_space(publish(TEXTS), kind, 2)
    car, automobile, soup, empty = space.vectors(ALL[:4])
    assert car @ automobile > 0.95
    assert abs(car @ soup) < 0.1
    assert not empty.any()
    assert space.text_vectors(["cars"])[0] == pytest.approx(car, abs=1e-3)
    assert any("soup" in space.theme_terms(theme, 3) for theme in range(2))


def test_later_and_changed_documents_are_folded_in_and_the_rest_stay(publish, folder):
    before = latent_space(publish(TEXTS), "lsa", 2).vectors(ALL)
    writer = FeatureWriter(folder)
    writer.append([Source("soup")])
    writer.override({0: Source("soup")})
    writer.publish()
    space = latent_space(open_features(folder), "lsa", 2)
    assert (space.vectors(ALL[1:]) == before[1:]).all()
    assert space.vectors(np.array([0, len(TEXTS)])) == pytest.approx(before[[2, 2]], abs=1e-5)


def test_themes_are_fitted_again_when_the_matter_has_grown_fourfold(publish):
    latent_space(publish(TEXTS), "lsa", 3)
    assert latent_space(publish(["golf outing"] * 120), "lsa", 3).text_vectors(["golf"]).any()


@pytest.mark.parametrize("ending", ["themes", "vectors"])
def test_a_file_that_is_cut_short_is_made_again(publish, folder, ending):
    features = publish(TEXTS)
    before = latent_space(features, "lsa", 2).vectors(ALL)
    path = next(folder.glob(f"latent/*.{ending}"))
    path.write_bytes(path.read_bytes()[:101])
    assert latent_space(features, "lsa", 2).vectors(ALL) == pytest.approx(before, abs=1e-6)


def test_rebuilt_features_leave_no_old_themes(publish, folder):
    latent_space(publish(TEXTS), "lsa", 2)
    features = publish(TEXTS, afresh=True)
    latent_space(features, "lsa", 2)
    remove_other_lineages(features)
    assert {path.name.partition("-")[0] for path in folder.glob("latent/*-*")} == {features.lineage}
