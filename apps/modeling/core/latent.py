"""Latent features: each document as a short vector of the themes that its words belong to.

LSA is a truncated SVD of the weighted words (Deerwester et al., 1990). PLSA is NMF under the Kullback-Leibler
divergence, which has the same optima (Gaussier and Goutte, 2005). The themes are fitted on a bounded sample, and
other documents are folded in. Files are made when first asked for, and a vector once written never changes.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock

from apps.documents.core.disk import sync
from apps.modeling.core.store import Features

if TYPE_CHECKING:
    from scipy.sparse import csr_array

KINDS = ("lsa", "plsa")
DIMENSIONS = 100
SAMPLE = {"lsa": 20_000, "plsa": 4000}
SAMPLE_ENTRIES = {"lsa": 4_000_000, "plsa": 300_000}  # Long documents make the sample smaller.
TERMS = 30_000


@dataclass(frozen=True, eq=False)
class Themes:
    kind: str
    columns: np.ndarray  # The features' columns that have a place in the themes.
    loadings: np.ndarray  # A row for each theme.

    def project(self, rows: "csr_array") -> np.ndarray:
        """Vectors of length 1, or of zeros for rows with none of the themes' terms."""
        from sklearn.decomposition import non_negative_factorization
        from sklearn.preprocessing import normalize

        rows = rows[:, self.columns]
        if not rows.nnz or not self.loadings.any():
            return np.zeros((rows.shape[0], len(self.loadings)), np.float32)
        if self.kind == "lsa":
            return normalize(rows @ self.loadings.T)
        shares, _, _ = non_negative_factorization(
            rows, H=self.loadings, update_H=False, solver="mu", beta_loss="kullback-leibler", max_iter=4, tol=0
        )
        return normalize(shares)


@dataclass(frozen=True, eq=False)
class LatentSpace:
    features: Features
    themes: Themes
    stored: np.ndarray  # By stored row, as the features are.

    def vectors(self, numbers: np.ndarray) -> np.ndarray:
        return self.stored[self.features.rows[numbers]]

    def text_vectors(self, texts: Sequence[str]) -> np.ndarray:
        from apps.modeling.core.training import text_rows

        return self.themes.project(text_rows(self.features, texts))

    def theme_terms(self, theme: int, count: int = 5) -> list[str]:
        loadings = self.themes.loadings[theme]
        strongest = np.argsort(-loadings, kind="stable")[:count]
        return [self.features.vocabulary.term(int(self.themes.columns[at])) for at in strongest if loadings[at] > 0]


def generation_of(features: Features) -> int:
    """Themes are fitted again each time that the matter grows fourfold: a first small load must not fix them."""
    return features.count.bit_length() // 2


def latent_space(
    features: Features, kind: str, dimensions: int = DIMENSIONS, generation: int | None = None
) -> LatentSpace:
    """Fits the themes if there are none, and folds in the documents that have no vector yet."""
    generation = generation_of(features) if generation is None else generation
    stem = _folder(features) / f"{features.lineage}-{kind}-{dimensions}-{generation}"
    if space := _opened(features, kind, dimensions, stem):
        return space
    stem.parent.mkdir(exist_ok=True)
    with FileLock(stem.parent / "lock"):
        themes = _read_themes(kind, stem) or _write_themes(_fit_themes(features, kind, dimensions), stem)
        _extend(features, themes, stem.with_suffix(".vectors"))
        return LatentSpace(features, themes, _mapped(features, dimensions, stem))


def remove_other_lineages(features: Features) -> None:
    for path in _folder(features).glob("*-*"):
        if not path.name.startswith(features.lineage):
            path.unlink(missing_ok=True)


def _folder(features: Features) -> Path:
    return features.folder / "latent"


def _opened(features: Features, kind: str, dimensions: int, stem: Path) -> LatentSpace | None:
    try:
        stored = _mapped(features, dimensions, stem)
    except (FileNotFoundError, ValueError):
        return None
    themes = _read_themes(kind, stem)
    return LatentSpace(features, themes, stored) if themes else None


def _mapped(features: Features, dimensions: int, stem: Path) -> np.ndarray:
    return np.memmap(stem.with_suffix(".vectors"), "<f4", "r", shape=(len(features.numbers), dimensions))


def _read_themes(kind: str, stem: Path) -> Themes | None:
    try:
        with stem.with_suffix(".themes").open("rb") as file, np.load(file) as arrays:
            return Themes(kind, arrays["columns"], arrays["loadings"])
    except (FileNotFoundError, ValueError, EOFError, BadZipFile):
        return None


def _write_themes(themes: Themes, stem: Path) -> Themes:
    draft = stem.with_suffix(".draft")
    stem.with_suffix(".vectors").unlink(missing_ok=True)
    with draft.open("wb") as file:
        np.savez(file, columns=themes.columns, loadings=themes.loadings)
    sync(draft)
    draft.replace(stem.with_suffix(".themes"))
    return themes


def _fit_themes(features: Features, kind: str, dimensions: int) -> Themes:
    from sklearn.decomposition import NMF
    from sklearn.utils.extmath import randomized_svd

    from apps.modeling.core.training import document_rows, lengths_of

    sample = np.random.default_rng(0).permutation(np.flatnonzero(features.rankable))[: SAMPLE[kind]]
    sample = sample[: lengths_of(features, sample).cumsum().searchsorted(SAMPLE_ENTRIES[kind]) + 1]
    rows = document_rows(features, np.sort(sample), metadata_weight=0)
    rows.eliminate_zeros()
    columns, holders = np.unique(rows.indices, return_counts=True)
    commonest = np.argsort(-holders, kind="stable")[:TERMS]
    columns = np.sort(columns[commonest[holders[commonest] > 1]])
    rows, loadings = rows[:, columns], np.zeros((dimensions, len(columns)), np.float32)
    if size := min(dimensions, *rows.shape):
        if kind == "lsa":
            loadings[:size] = randomized_svd(rows, size, n_iter=4, random_state=0)[2]
        else:
            nmf = NMF(size, init="nndsvda", solver="mu", beta_loss="kullback-leibler", max_iter=30, random_state=0)
            with warnings.catch_warnings(action="ignore"):  # Of stopping at 30 steps, and of themes left empty.
                loadings[:size] = nmf.fit(rows).components_
    return Themes(kind, columns, loadings)


def _extend(features: Features, themes: Themes, path: Path) -> None:
    from apps.modeling.core.training import chunks, document_rows

    width = 4 * len(themes.loadings)
    with path.open("ab") as file:
        held = file.tell() // width
        file.truncate(held * width)  # A writer may have been killed within a vector.
        numbers = features.numbers[held:]
        for span in chunks(features, numbers):
            file.write(themes.project(document_rows(features, numbers[span], metadata_weight=0)).astype("<f4").data)
    sync(path)
