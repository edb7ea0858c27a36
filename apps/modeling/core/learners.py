"""The learners that a review may use. Each takes weighted examples, and gives a rule that is above 0 for relevant."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DEFAULT = "svm"
MANY_EXAMPLES = 3000  # With more, liblinear takes most of a round.
TREE_TERMS = 1000
BAYES_SMOOTHING = 100  # Spread over all the terms, where a class's own add up to 1.
KERNEL_EXAMPLES = 6000  # Their kernel matrix takes 290 MB.


class Lesson(NamedTuple):
    matrix: "csr_array"
    labels: np.ndarray
    importance: np.ndarray
    seed: int
    cost: float  # This and the tolerance are the linear SVM's.
    tolerance: float


class Plane(NamedTuple):
    weights: np.ndarray
    intercept: float


class Pace(NamedTuple):
    """Seconds of one core, for `estimates.round_seconds`. `benchmarks.options` checks them."""

    fit: float  # To fit 1,000 examples of 100 terms,
    growth: float  # and the power of their size by which that grows.
    score: float  # To score 10,000 such documents,
    compare: float = 0  # and more for each 1,000 examples that they are compared with.
    most_examples: float = np.inf


Rule = Callable[["csr_array"], np.ndarray]


@dataclass(frozen=True)
class Learner:
    name: str
    label: str
    summary: str
    learn: Callable[[Lesson], Plane | Rule]
    pace: Pace
    linear: bool = False  # It gives a plane.
    emphasised: bool = False  # Telling terms are stretched first; see `training.emphasise`.
    cosine: bool = False  # It compares whole documents, so it is given rows of length 1.
    dense: bool = True  # It can use columns that are not counts of terms.
    terms: int = 0  # It sees only so many of the most informative terms, or all.


def _linear_svm(lesson: Lesson) -> Plane:
    if len(lesson.labels) > MANY_EXAMPLES:
        from apps.modeling.core.descent import descend

        return Plane(*descend(lesson.matrix, lesson.labels, lesson.cost * lesson.importance, lesson.seed))
    from sklearn.svm import LinearSVC

    svm = _fitted(LinearSVC(C=lesson.cost, dual=True, tol=lesson.tolerance, random_state=lesson.seed), lesson)
    return Plane(svm.coef_[0], float(svm.intercept_[0]))


def _logistic_regression(lesson: Lesson) -> Plane:
    from sklearn.linear_model import LogisticRegression

    model = _fitted(LogisticRegression(solver="liblinear", dual=True, tol=0.01, random_state=lesson.seed), lesson)
    return Plane(model.coef_[0], float(model.intercept_[0]))


def _naive_bayes(lesson: Lesson) -> Plane:
    from sklearn.naive_bayes import MultinomialNB

    # With classes of one size, or smoothing would make every rare term speak for the smaller.
    sizes = np.bincount(lesson.labels, lesson.importance * lesson.matrix.sum(axis=1)).clip(min=1e-9)
    balanced = lesson._replace(importance=lesson.importance / sizes[lesson.labels.astype(int)])
    # With less, every common word that the request lacks counts against, and the shortest documents come first.
    bayes = _fitted(MultinomialNB(alpha=BAYES_SMOOTHING / lesson.matrix.shape[1], fit_prior=False), balanced)
    return Plane(bayes.feature_log_prob_[1] - bayes.feature_log_prob_[0], 0.0)


def _rocchio(lesson: Lesson) -> Plane:
    """Above 0 is nearer to the mean of the relevant examples than to the mean of the others."""
    shares = np.array([~lesson.labels, lesson.labels]) * lesson.importance
    irrelevant, relevant = (shares / shares.sum(axis=1, keepdims=True)) @ lesson.matrix
    return Plane(relevant - irrelevant, float((irrelevant**2).sum() - (relevant**2).sum()) / 2)


def _kernel_svm(lesson: Lesson) -> Rule:
    from sklearn.svm import SVC

    def radial(cosines: np.ndarray) -> np.ndarray:
        """exp(-|a - b|² / 2), for rows of length 1."""
        cosines -= 1
        return np.exp(cosines, out=cosines)

    if len(lesson.labels) > KERNEL_EXAMPLES:
        # A weighted sample (Efraimidis and Spirakis, 2006), with the heaviest example of each class.
        keys = np.random.default_rng(lesson.seed).exponential(size=len(lesson.labels)) / lesson.importance
        keys[[np.argmax(lesson.importance * side) for side in (lesson.labels, ~lesson.labels)]] = 0
        kept = np.sort(keys.argsort()[:KERNEL_EXAMPLES])
        lesson = lesson._replace(
            matrix=lesson.matrix[kept], labels=lesson.labels[kept], importance=lesson.importance[kept]
        )
    kernel = radial(_cosines(lesson.matrix, lesson.matrix.T.tocsr()))
    svm = _fitted(SVC(C=1, kernel="precomputed", random_state=lesson.seed), lesson._replace(matrix=kernel))
    supports = lesson.matrix[svm.support_].T.tocsr().astype(np.float32)
    return lambda rows: np.einsum("ij,j", radial(_cosines(rows, supports)), svm.dual_coef_[0]) + svm.intercept_[0]


def _neighbours(count: int) -> Callable[[Lesson], Rule]:
    """Each of the nearest examples votes with its cosine times its weight."""

    def learn(lesson: Lesson) -> Rule:
        examples = _distanced(lesson).T.tocsr()
        votes, voters = np.where(lesson.labels, 1, -1) * lesson.importance, min(count, len(lesson.labels))

        def rule(rows: "csr_array") -> np.ndarray:
            cosines = _cosines(rows, examples)
            nearest = np.argpartition(cosines, -voters)[:, -voters:]
            return (np.take_along_axis(cosines, nearest, 1).clip(min=0) * votes[nearest]).sum(axis=1) / voters

        return rule

    return learn


def _nearest_neighbour(lesson: Lesson) -> Rule:
    """By how much the nearest relevant example is nearer than the nearest other."""
    examples = _distanced(lesson)
    relevant, others = (examples[side].T.tocsr() for side in (lesson.labels, ~lesson.labels))
    return lambda rows: _cosines(rows, relevant).max(axis=1) - _cosines(rows, others).max(axis=1)


def _distanced(lesson: Lesson) -> "csr_array":
    """Faint examples are moved away, or each relevant document of the background would bury itself and its kin."""
    return lesson.matrix.multiply(np.sqrt(lesson.importance.clip(max=1))[:, None]).tocsr().astype(np.float32)


def _random_forest(lesson: Lesson) -> Rule:
    from sklearn.ensemble import RandomForestClassifier

    return _vote(RandomForestClassifier(60, random_state=lesson.seed), lesson)


def _bagging(lesson: Lesson) -> Rule:
    from sklearn.ensemble import BaggingClassifier
    from sklearn.tree import DecisionTreeClassifier

    return _vote(BaggingClassifier(DecisionTreeClassifier(max_depth=32), 20, random_state=lesson.seed), lesson)


def _boosting(lesson: Lesson) -> Rule:
    from sklearn.ensemble import GradientBoostingClassifier

    leaf = min(1 / lesson.importance.sum(), 0.5)  # So that no leaf is spent on a few faint examples.
    boosted = GradientBoostingClassifier(n_estimators=60, max_features=0.2, min_weight_fraction_leaf=leaf)
    return _vote(boosted.set_params(random_state=lesson.seed), lesson)


def _vote(ensemble: Any, lesson: Lesson) -> Rule:
    """Trees give thousands of documents one score, most of all at the start. Rocchio's rule breaks those ties."""
    direction, intercept = _rocchio(lesson)
    if lesson.labels.sum() == 1:  # Trees would part the request from its best matches, by the words that it lacks.
        return lambda rows: rows @ direction + intercept
    _fitted(ensemble, lesson)
    return lambda rows: 2 * ensemble.predict_proba(rows)[:, 1] - 1 + 1e-3 * (rows @ direction)


def _fitted(estimator: Any, lesson: Lesson) -> Any:
    return estimator.fit(lesson.matrix, lesson.labels, sample_weight=lesson.importance)


def _cosines(rows: "csr_array", examples: "csr_array") -> np.ndarray:
    from sklearn.utils.extmath import safe_sparse_dot

    return safe_sparse_dot(rows, examples, dense_output=True)


LEARNERS = {
    learner.name: learner
    for learner in (
        Learner(
            DEFAULT,
            "Linear SVM",
            "Weighs each term so as to leave the widest margin between the classes.",
            _linear_svm,
            Pace(0.007, 1, 0.001),
            linear=True,
            emphasised=True,
        ),
        Learner(
            "kernel-svm",
            "Kernel SVM",
            "A curved boundary, drawn by likeness to the hardest examples.",
            _kernel_svm,
            Pace(0.025, 2, 0.12, 0.065, KERNEL_EXAMPLES),
            cosine=True,
        ),
        Learner(
            "logistic",
            "Logistic regression",
            "Weighs each term so as to make the decisions likeliest.",
            _logistic_regression,
            Pace(0.01, 1, 0.001),
            linear=True,
            emphasised=True,
        ),
        Learner(
            "naive-bayes",
            "Naive Bayes",
            "Weighs each term alone, by how much commoner it is among the relevant.",
            _naive_bayes,
            Pace(0.002, 1, 0.001),
            linear=True,
            dense=False,
        ),
        Learner(
            "knn",
            "k-nearest neighbours",
            "The 15 most similar examples vote.",
            _neighbours(15),
            Pace(0.002, 1, 0.04, 0.135),
            cosine=True,
        ),
        Learner(
            "1nn",
            "Nearest neighbour",
            "A document is classed with the one most similar example.",
            _nearest_neighbour,
            Pace(0.002, 1, 0.04, 0.115),
            cosine=True,
        ),
        Learner(
            "rocchio",
            "Rocchio",
            "Compares a document with the average relevant example and the average other.",
            _rocchio,
            Pace(0.001, 1, 0.001),
            linear=True,
        ),
        Learner(
            "random-forest",
            "Random forest",
            "60 decision trees vote, each grown on random examples and terms.",
            _random_forest,
            Pace(0.09, 1.4, 0.07),
            terms=TREE_TERMS,
        ),
        Learner(
            "bagging",
            "Bagging",
            "20 decision trees vote, each grown on random examples.",
            _bagging,
            Pace(0.17, 2, 0.055),
            terms=TREE_TERMS,
        ),
        Learner(
            "boosting",
            "Boosting",
            "60 small trees, each correcting the errors of those before it.",
            _boosting,
            Pace(0.11, 1.1, 0.02),
            terms=TREE_TERMS,
        ),
    )
}
