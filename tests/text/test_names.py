import random

import numpy as np
import pytest

from sbsr.methods.fast.categories import SYNONYMS, Categories
from sbsr.methods.stored import shipped_arrays
from sbsr.text.names import NameIndex
from sbsr.text.terms import terms

NAMES = [
    *("z-axis-top", "z-axis-bottom", "z-axis-top-r2", "SpoolHolder", "y_motor_holder", "cablechain", "knife"),
    *(
        "brick 2x4",
        "brick 4x2",
        "part_a",
        "part_b",
        "Crème brûlée",
        "Łódź",
        "木製の椅子",
        "桌子",
        "의자",
        "Стул",
    ),
    *("batteries", "bracket", "M3nut", "cart", "leaf"),
]


def best(text, names=NAMES, contexts=None):
    found = NameIndex(names, contexts or [""] * len(names)).match(text)
    return found and names[found.scores.argmax()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SpoolHolder_v02.STL", "spool holder v 2 stl"),
        ("PSUCover LEDs", "psu cover leds"),
        ("[a]_M3x10", "a m 3 x 10"),
        ("cafe\u0301 Café ＣＡＦＥ", "cafe cafe cafe"),  # noqa: RUF001
        ("großeTür 007", "grosse tur 7"),
        ("椅子v2", "椅子 椅 子 v 2"),
        ("कुर्सी", "कुर्सी"),
        ("caf\udce9 --", "caf"),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("top axis Z", "z-axis-top"),
        ("spool holder", "SpoolHolder"),
        ("spoolholder", "SpoolHolder"),
        ("cable chain", "cablechain"),
        ("chain", "cablechain"),
        ("brack", "bracket"),
        ("brackets", "bracket"),
        ("battery", "batteries"),
        ("knives", "knife"),
        ("leaves", "leaf"),
        *((typo, "bracket") for typo in ("braket", "bracekt", "brackket", "brecket")),
        ("4x2 brick", "brick 4x2"),
        ("brick 4x2", "brick 4x2"),
        ("brick 2x4", "brick 2x4"),
        ("part a", "part_a"),
        ("creme brulee", "Crème brûlée"),
        ("lodz", "Łódź"),
        ("椅子", "木製の椅子"),
        ("의자", "의자"),
        ("стул", "Стул"),
        ("m3 nut", "M3nut"),
        ("a holder for the motor", "y_motor_holder"),
        *((nothing, None) for nothing in ("asdfgh", "?!", "a zeppelin", "99")),
    ],
)
def test_what_words_find(text, expected):
    assert best(text) == expected


def test_a_rare_word_outweighs_a_common_one():
    names = [*(f"cover {n}" for n in range(20)), "hinge", "lid"]
    assert best("cover hinge", names) == "hinge"


def test_a_name_leads_its_folder_and_a_folder_tells_namesakes_apart():
    assert best("tools", ["saw", "tools"], ["tools", "misc"]) == "tools"
    found = NameIndex(["lid", "lid"], ["mk2 stl", "mk3 stl"]).match("mk3 lid")
    assert found.coverage[1] == pytest.approx(1) and found.coverage[0] < 0.7


def test_every_name_is_found_by_its_own_words_in_any_order():
    generator = random.Random(0)
    words = ["".join(generator.choices("abcdefghij", k=generator.randint(2, 7))) for _ in range(150)]
    names = [
        "_".join(each)
        for each in {tuple(sorted(generator.sample(words, generator.randint(1, 4)))) for _ in range(300)}
    ]
    index = NameIndex(names, [""] * len(names))
    for number, name in enumerate(names):
        found = index.match(" ".join(generator.sample(name.split("_"), name.count("_") + 1)))
        assert found.scores.argmax() == number and 0 <= found.scores.min() <= found.scores.max() <= 1.0001


class TestCategories:
    names = bytes(shipped_arrays("fast")["category_names"]).decode().splitlines()
    categories = Categories(names, np.eye(len(names), dtype=np.float32))

    def named(self, text):
        found = self.categories.named(text)
        return found and self.names[found.embedding.argmax()]

    def test_each_is_found_by_its_own_name_however_it_is_joined(self):
        for name in self.names:
            assert self.named(name) == self.named(name.replace("_", " ").replace("-", " ").upper()) == name

    def test_every_synonym_is_of_a_category(self):
        assert {name for line in SYNONYMS.strip().splitlines() for name in line.split(":")[0].split()} <= {
            *self.names
        }

    @pytest.mark.parametrize(
        ("text", "expected"),
        [
            ("Chairs", "chair"),
            ("a red sofa", "couch"),
            ("table lamp", "tablelamp"),
            ("dog house", "house"),
            ("table with a vase", "table"),
            ("helicoptre", "helicopter"),
            *((other, None) for other in ("bolt", "cable", "gear", "asdfgh", "the", "")),
        ],
    )
    def test_what_words_name(self, text, expected):
        assert self.named(text) == expected
