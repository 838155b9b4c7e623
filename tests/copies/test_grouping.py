import numpy as np
from manifold3d import Manifold

from sbsr.copies.comparison import compare
from sbsr.copies.grouping import find_groups
from sbsr.copies.keys import copy_key
from sbsr.copies.shape import Shape
from tests.copies import parts
from tests.copies.parts import drilled, geometry, moved, plate


def grouped(models, unreadable=(), compared=None):
    """Each first's members with their kinds. The pairs that are compared are added to `compared`."""
    shapes = [Shape(model) for model in models]

    def each(pairs, thorough):
        if compared is not None:
            compared.extend(pairs)
        for a, b in pairs:
            yield None if {a, b} & set(unreadable) else compare(shapes[a], shapes[b], thorough=thorough)

    groups = find_groups(np.array([copy_key(model) for model in models]), each)
    return {first: {model: each.kind for model, each in members.items()} for first, members in groups.items()}


def test_the_first_has_the_commonest_size_and_hand():
    rng = np.random.default_rng(0)
    solid = parts.bracket(rng)
    part = geometry(solid)
    models = [moved(part, rng, 2), moved(part, rng, mirror=True), part, moved(part, rng)]
    models += [geometry(drilled(solid, rng, 0.01)), geometry(parts.gear(rng))]
    assert grouped(models) == {2: {0: "scaled", 1: "mirrored", 3: "same", 4: "revised"}}


def test_copies_of_a_finer_mesh_join_as_a_whole():
    models = [geometry(plate(9, segments)) for segments in (20, 20, 64, 64, 64)]
    assert grouped(models) == {2: dict.fromkeys([0, 1, 3, 4], "same")}


def test_a_revision_with_copies_keeps_its_own_group():
    models = [geometry(plate(bore)) for bore in (2, 2, 2.5, 2.5)]
    assert grouped(models) == {0: {1: "same"}, 2: {3: "same"}}


def test_an_unreadable_first_does_not_hide_the_other_copies():
    assert grouped([geometry(plate(2))] * 4, unreadable=[0]) == {1: {2: "same", 3: "same"}}


def test_a_family_of_boxes_does_not_chain():
    lengths = 30 * 1.02 ** np.arange(30)
    groups = grouped([geometry(Manifold.cube((10, 20, length))) for length in lengths])
    assert groups
    for first, members in groups.items():
        assert set(members.values()) == {"revised"}
        assert max(abs(model - first) for model in members) <= 4


def test_a_large_group_takes_one_comparison_a_member():
    rng, compared = np.random.default_rng(0), []
    groups = grouped([moved(geometry(plate(2, 8)), rng) for _ in range(200)], compared=compared)
    assert [len(members) for members in groups.values()] == [len(compared)] == [199]


def test_lookalikes_each_find_their_own_copy_in_linear_work():
    rng, compared = np.random.default_rng(0), []
    labels = [geometry(drilled(plate(2, 8), rng, 0.002, blind=True)) for _ in range(30)]
    groups = grouped(labels + [moved(label, rng) for label in labels], compared=compared)
    assert groups == {model: {model + 30: "same"} for model in range(30)}
    assert len(compared) < 6 * 60


def test_a_family_at_other_sizes_does_not_part_a_remeshed_pair():
    models = [geometry(plate(2 + step / 100, 24 + 8 * (step % 2)).scale([step + 2] * 3)) for step in range(6)]
    models += [geometry(plate(2.06, segments)) for segments in (24, 32)]
    assert grouped(models)[6][7] == "same"
