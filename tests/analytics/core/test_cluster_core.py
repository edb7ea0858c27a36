from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.analytics.core.cluster_labels import Sampled, labels_of
from apps.analytics.core.cluster_map import Box, tiles
from apps.analytics.core.cluster_tree import NONE, Plan, Tree
from apps.modeling.core.latent import unit_rows


def blobs(kinds):
    noise = np.random.default_rng(0).normal(0, 0.09, (len(kinds), 16))
    return unit_rows(np.eye(16)[kinds] + noise).astype(np.float32)


def grown(vectors, plan, count=None):
    tree = Tree.empty(plan, lambda numbers: vectors[numbers], len(vectors))
    tree.place(np.arange(count or len(vectors)), grow=True)
    return tree


def tops(tree):
    return np.array(
        [leaf if leaf == NONE or tree.parents[leaf] == NONE else tree.parents[leaf] for leaf in tree.leaves]
    )


@pytest.mark.parametrize("distance", ["cosine", "euclidean", "manhattan"])
def test_plain_groups_are_found_numbered_by_size_and_split(distance):
    kinds = np.repeat([0, 1, 2], [90, 50, 20])
    tree = grown(blobs(kinds), Plan(3, distance))
    assert (tops(tree) == kinds).all()
    assert [tree.parents.count(top) for top in range(3)] == [3, 2, 0]


def test_picked_centres_keep_their_order():
    kinds = np.repeat([0, 1, 2], [30, 20, 10])
    assert (tops(grown(blobs(kinds), Plan(3, starts=[55, 0, 35]))) == np.array([1, 2, 0])[kinds]).all()


def test_copies_make_one_cluster_and_an_empty_vector_none():
    vectors = np.vstack([np.tile(blobs([0]), (99, 1)), np.zeros((1, 16), np.float32)])
    tree = grown(vectors, Plan(5))
    assert (tree.parents, tree.leaves.tolist()) == ([NONE], [0] * 99 + [NONE])


@settings(max_examples=20)
@given(st.integers(1, 150), st.integers(1, 300), st.booleans())
def test_a_load_moves_no_document_to_another_cluster(first, more, grow):
    tree = grown(blobs(np.r_[np.arange(first) % 3, np.arange(more) % 7]), Plan(), first)
    before, parents = tops(tree)[:first], list(tree.parents)
    tree.place(np.arange(first, first + more), grow=grow)
    assert (tops(tree)[:first] == before).all()
    assert tree.parents[: len(parents)] == parents and (grow or tree.parents == parents)
    assert not set(tree.leaves.tolist()) & {NONE, *tree.parents}


@settings(max_examples=20)
@given(st.lists(st.integers(1, 1000), min_size=1, max_size=16))
def test_tiles_fill_the_map_by_weight_and_never_overlap(weights):
    boxes = tiles(blobs(np.arange(len(weights))), np.array(weights), Box(0, 0, 100, 50))
    assert [box.width * box.height for box in boxes] == pytest.approx([5000 * w / sum(weights) for w in weights])
    for a, b in combinations(boxes, 2):
        across = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
        down = min(a.y + a.height, b.y + b.height) - max(a.y, b.y)
        assert min(across, down) < 1e-6


def test_labels_are_words_as_written_without_headers_signatures_or_disclaimers():
    debris = (
        "\n\n-----Original Message-----\nFrom: Quill, Zed\nSent: Monday, May 7, 2001 9:12 AM\nTo: Yarrow/HOU/ACME@ACME"
        "\nReturn-Path: {0} relay\n\nZed Quill\nZenith Towers\n(713) 555-0101\n\nGrowing together, building value\n\n"
        "This transmission may contain confidential material meant for the intended recipient, {0}."
    )
    towns = ["Austin", "Boston", "Dallas", "Denver", "Fresno", "Newark"]
    gas = [Sampled(0, town, "", f"Natural gas for {town}: FERC has queries.{debris.format(town)}") for town in towns]
    golf = [Sampled(1, town, "", f"In {town} the caddies want golfing") for town in towns]
    labels = labels_of([NONE, NONE], [6, 6], gas + golf)
    assert [set(label) for label in labels] == [{"Natural gas", "FERC", "queries"}, {"caddies", "golfing"}]
