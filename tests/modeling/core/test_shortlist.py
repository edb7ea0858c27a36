import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from apps.modeling.core.requests import substance
from apps.modeling.core.shortlist import SecondLook, Shortlist
from apps.modeling.core.store import Source

FILLER = [f"filler{'x' * n} words" for n in range(20)]


def shortlist(features, numbers, relevant=(), request="cocoa"):
    return Shortlist.of(features, request, np.array(numbers), np.array(relevant, int), 0, SecondLook())


def ordered(features, numbers, relevant=(), scores=(), meanings=None):
    """The scores tie unless they are given, so that the order given stands."""
    listed, every = shortlist(features, numbers, relevant), np.zeros(features.count, np.float32)
    every[: len(scores)] = scores
    vectors = None if meanings is None else np.vstack([meanings[-1], meanings[listed.to_encode]])
    return listed.ordered(every, vectors).tolist()


def test_one_mention_in_a_long_document_counts_as_much_as_in_a_short_one(publish):
    features = publish(["sugar", " ".join(["cocoa", *FILLER]), "cocoa", *FILLER])
    assert ordered(features, [0, 1, 2]) == [1, 2, 0]
    assert ordered(features, [0, 2, 1]) == [2, 1, 0]


def test_a_reply_follows_a_relevant_message_with_its_subject(publish):
    texts = [Source("agreed", "lunch"), Source("agreed", "re: valve seals"), Source("they leak", "valve seals")]
    features = publish([*texts, *FILLER])
    assert ordered(features, [0, 1]) == [0, 1]
    assert ordered(features, [0, 1], relevant=[2]) == [1, 0]


def test_an_unread_thread_pools_its_scores(publish):
    texts = [Source("they leak", "valve seals"), Source("agreed", "lunch"), Source("agreed", "re: valve seals")]
    assert ordered(publish([*texts, *FILLER]), [0, 1, 2], scores=[1, 0.1, 0]) == [0, 2, 1]


def test_meaning_orders_and_a_document_not_yet_encoded_keeps_the_middle(publish):
    features = publish(["one", "two", "three", "four", *FILLER])
    meanings = np.random.default_rng(0).integers(-100, 100, (features.count + 1, 64)).astype(np.int8)
    meanings[0], meanings[1], meanings[2] = -meanings[-1], 0, meanings[-1]
    assert ordered(features, [0, 1, 2], meanings=meanings) == [2, 1, 0]
    meanings[3:-1] = 0  # Too little of the background to tell what all documents have in common.
    assert ordered(features, [0, 1, 2], meanings=meanings) == [0, 1, 2]


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["", "cocoa", "cocoa beans", "tin"]), min_size=1, max_size=8), st.randoms())
def test_it_only_reorders_whatever_is_known(publish, texts, random):
    features = publish([Source("beans"), *(Source(text, random.choice(texts)) for text in texts)], afresh=True)
    numbers = np.flatnonzero(features.rankable).tolist()
    relevant = random.sample(range(features.count + 2), random.randrange(3))
    meanings = np.array([random.choice([(0, 0), (5, 1), (5, 1), (-3, 2)]) for _ in range(features.count)] + [(5, 1)])
    with np.errstate(all="raise"):
        assert sorted(ordered(features, numbers, relevant, meanings=meanings.astype(np.int8))) == numbers


def test_a_request_loses_its_formulas_and_keeps_its_matter():
    request = (
        "All Documents and Communications, or records that describe, discuss, refer to or relate to the audit reports"
        " of Acme Limited, including but not limited to its medical records and relationships."
    )
    rest = " ".join(substance(request).replace(",", " ").split())
    assert rest == "that to or to the audit reports of Acme Limited its medical records and relationships."
    assert substance("All documents") == "All documents"
