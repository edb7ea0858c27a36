from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from apps.analytics.core import discovery
from apps.analytics.core import topics as lda


def rows(documents):
    return np.array([[*each, -1, -1, -1][:3] for each in documents], np.int16).reshape(-1, 3)


def documents(most):
    return st.lists(st.sets(st.integers(0, 11), max_size=3), max_size=most)


@settings(max_examples=15)
@given(documents(5))
def test_the_expectation_is_the_mean_over_every_order(found):
    steps = np.arange(len(found) + 1)
    curves = [[len(set().union(*order[:step])) for step in steps] for order in permutations(found)]
    assert discovery.seen_by(rows(found), steps).tolist() == curves[0]
    assert discovery.expected(rows(found), steps) == pytest.approx(np.mean(curves, axis=0))


@settings(max_examples=15)
@given(documents(40))
def test_shuffled_orders_agree_with_the_exact_expectation(found):
    topics, steps, shuffles = rows(found), discovery.steps_to(len(found)), 600
    curves = discovery.shuffled(topics, steps, shuffles)
    # The second term allows for an outcome too rare to have come up.
    margin = 4.5 * curves.std(axis=0) / shuffles**0.5 + 10 / shuffles
    assert (abs(curves.mean(axis=0) - discovery.expected(topics, steps)) <= margin).all()
    low, high = discovery.band_of(curves)
    assert (((low <= curves) & (curves <= high)).mean(axis=0) >= 0.95).all()
    assert (high[0], low[-1], high[-1]) == (0, *[len(set().union(*found))] * 2)


def test_the_lone_share_is_of_documents_not_topics():
    assert discovery.lone_share(rows([[0], [0], [1, 2], [0, 3]])) == 0.5


@pytest.mark.parametrize("size", [200, 620])  # On either side of where scikit-learn takes over.
def test_planted_topics_are_recovered_and_a_mixed_document_has_both(size):
    random, truth = np.random.default_rng(1), np.arange(size) % 4
    planted = np.kron(np.eye(4), np.ones(15)) + 0.02
    counts = random.poisson(planted[truth]).astype(np.float32)
    chances = lda.fit_chances(csr_array(counts), 4)
    others = np.array([counts[0] + counts[1], np.zeros(60)], np.float32)
    *had, mixed, empty = lda.main_topics(lda.shares_of(csr_array(np.r_[counts, others]), chances)).tolist()
    named = [topics[0] for topics in had[:4]]
    assert (sorted(named), [topics[0] for topics in had]) == ([0, 1, 2, 3], [named[each] for each in truth])
    assert (sorted(mixed), empty) == (sorted([-1, *named[:2]]), [-1, -1, -1])
