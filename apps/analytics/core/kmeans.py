"""k-means over vectors of length 1: spherical (Dhillon and Modha, 2001), plain, or k-medians."""

import numpy as np

from apps.modeling.core.latent import unit_rows

STEPS = 25
SETTLED = 0.003  # It ends when a smaller share than this changes cluster.
SAME = 1e-4  # A smaller gap is rounding error.


def gaps_to(vectors: np.ndarray, centres: np.ndarray, distance: str) -> np.ndarray:
    """A row for each vector and a column for each centre. The Euclidean distance is squared."""
    if distance == "manhattan":
        from scipy.spatial.distance import cdist

        return cdist(vectors, centres, "cityblock").astype(np.float32)
    products = vectors @ centres.T
    return 1 - products if distance == "cosine" else 1 + np.square(centres).sum(axis=1) - 2 * products


def nearest(vectors: np.ndarray, centres: np.ndarray, distance: str) -> tuple[np.ndarray, np.ndarray]:
    """Each vector's centre, and its gap to that."""
    gaps = gaps_to(vectors, centres, distance)
    chosen = gaps.argmin(axis=1)
    return chosen, gaps[np.arange(len(chosen)), chosen]


def centre_of(vectors: np.ndarray, distance: str) -> np.ndarray:
    if distance == "manhattan":
        return np.median(vectors, axis=0)
    return unit_rows(vectors.mean(axis=0)) if distance == "cosine" else vectors.mean(axis=0)


def refined(vectors: np.ndarray, centres: np.ndarray, distance: str, fixed: int = 0) -> np.ndarray:
    """Lloyd's steps. The first `fixed` centres do not move, nor does one that nothing is near."""
    centres, before = centres.copy(), None
    for _ in range(STEPS):
        chosen, _ = nearest(vectors, centres, distance)
        if before is not None and (chosen != before).mean() < SETTLED:
            break
        for place in range(fixed, len(centres)):
            if len(members := vectors.compress(chosen == place, axis=0)):
                centres[place] = centre_of(members, distance)
        before = chosen
    return centres


def further_centres(
    vectors: np.ndarray, known: np.ndarray, count: int, distance: str, random: np.random.Generator, tries: int
) -> np.ndarray:
    """Up to `count` centres beside the known ones, largest cluster first. Each is the nearest to some vector."""
    starts = (_spread(vectors, known, count, distance, random) for _ in range(tries))
    fits = (refined(vectors, start, distance, len(known)) for start in starts)
    best = min(fits, key=lambda centres: nearest(vectors, centres, distance)[1].sum())
    sizes = np.bincount(nearest(vectors, best, distance)[0], minlength=len(best))[len(known) :]
    return best[len(known) :][np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]


def _spread(
    vectors: np.ndarray, known: np.ndarray, count: int, distance: str, random: np.random.Generator
) -> np.ndarray:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007). It stops early when every vector is a centre's copy."""
    centres = list(known) or [vectors[random.integers(len(vectors))]]
    gaps = nearest(vectors, np.array(centres), distance)[1]
    while len(centres) < len(known) + count and gaps.max() > SAME:
        weights = np.where(gaps > SAME, gaps, 0).astype(np.float64)
        candidates = vectors[random.choice(len(vectors), 6, p=weights / weights.sum())]
        after = np.minimum(gaps[:, None], gaps_to(vectors, candidates, distance))
        best = after.sum(axis=0).argmin()
        centres.append(candidates[best])
        gaps = after[:, best]
    return np.array(centres)
