"""Which of the network's categories some words name."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sbsr.features.vectors import unit_rows
from sbsr.methods.fast.encoder import Floats
from sbsr.text.terms import STOP_WORDS, inflections, one_edit_away, terms

SYNONYMS = """
airplane: aeroplane, plane, aircraft, jet, airliner, biplane
alarm_clock: clock
armchair: easy chair, recliner
axe: ax, hatchet
backpack: rucksack
bear_animal: bear
bed: mattress
beer-mug: stein, tankard
bicycle: bike
blimp: airship, zeppelin
bookshelf: bookcase, shelf
bread: loaf
bucket: pail
bush: shrub, hedge
cabinet: cupboard, dresser, wardrobe, drawer
canoe: kayak, rowboat
car_sedan race_car suv: car, automobile
car_sedan truck suv van bus: vehicle
car_sedan: sedan, saloon
castle: fortress, fort
cell_phone telephone: phone
cell_phone: mobile phone, smartphone
chair: seat, stool
church: cathedral, chapel
computer-mouse mouse_animal: mouse
computer_monitor laptop: computer
computer_monitor: monitor, screen
cooler: ice chest
couch: sofa, settee
crane_machine: crane
crocodile: alligator
dog: puppy
donut: doughnut
eyeglasses: glasses, spectacles, sunglasses
firetruck: fire engine
flashlight: torch
flower_with_stem: flower, rose, tulip
flying_saucer: ufo
frying-pan: pan, skillet
hamburger: burger
hat: cap
jacket: coat
head-phones: headset
hot_air_balloon: balloon
house skyscraper barn church: building
house: home, cottage
human-skeleton: skeleton
ice-cream-cone: ice cream
knife: dagger
lightbulb: bulb
loudspeaker: speaker
mailbox: letterbox, postbox
motorbike: motorcycle
mouse_animal: rat
palm_tree: palm
person_walking person_sitting: person, human, man, woman
pickup_truck: pickup
pipe_for_smoking: tobacco pipe
potted_plant: plant, houseplant, flowerpot
power_outlet: socket
present: gift
purse: handbag
rabbit: bunny, hare
race_car: racing car, sports car
revolver rifle: gun
revolver: pistol, handgun
rollerblades: roller skates
rooster: chicken, hen
sailboat: sailing boat, yacht
santa_claus: santa
sea_turtle: turtle, tortoise
ship sailboat speed-boat canoe: boat
shoe: boot, sneaker
shovel: spade
soccer_ball basketball baseball: ball
soccer_ball: football
space_shuttle: spaceship, rocket, shuttle
standing_bird flying_bird: bird
streetlight: street lamp, lamp post
stairs: staircase, steps
stove: cooker
suitcase: luggage
suv: jeep
t-shirt: shirt
table: desk
tablelamp floor_lamp streetlight: lamp
tablelamp: desk lamp
teapot: kettle
teddy-bear: teddy
tennis-racket: racket, racquet
tire: tyre
train: locomotive
trousers: pants, jeans
truck: lorry
tv: television
wine-bottle: bottle
wineglass: goblet
wrist-watch: watch
"""
"""Categories, the likeliest first, and other names for them."""
SECONDARY = 0.6
"""The weight of a name's other categories: their models follow those of the first, ahead of all the rest."""
SHORTEST_TYPO = 7
"""Shorter words are one letter from other real words: "bolt" is no "boat", nor "cable" a "table"."""


class Named(NamedTuple):
    embedding: Floats
    """A unit vector among the category embeddings."""
    share: float
    """Of the words, those that name it."""
    members: Floats
    """The prototype of each category that the name covers."""


class Categories:
    def __init__(self, names: Sequence[str], prototypes: Floats) -> None:
        numbers = {name: number for number, name in enumerate(names)}
        self._prototypes = prototypes
        self._by_name = {_joined(name): [number] for name, number in numbers.items()}
        for line in SYNONYMS.strip().splitlines():
            categories, synonyms = line.split(": ")
            if known := [numbers[name] for name in categories.split() if name in numbers]:
                self._by_name = dict.fromkeys(map(_joined, synonyms.split(", ")), known) | self._by_name

    def named(self, text: str) -> Named | None:
        """The category of the text's head noun, as in "dog house" or "chair with arms", if it has one."""
        words = terms(text, query=True)
        breaks = [place for place, word in enumerate(words) if word in STOP_WORDS]
        # No name has over three words. An earlier phrase leads, then a later word in it, then a longer name.
        spans = [
            (start, stop) for stop in range(len(words), 0, -1) for start in range(max(stop - 3, 0), stop)
        ]
        phrases = [after for before, after in pairwise([-1, *breaks, len(words)]) if after - before > 1]
        spans.sort(key=lambda span: (sum(end <= span[0] for end in phrases), -span[1]))
        for start, stop in spans:
            if numbers := self._find("".join(words[start:stop])):
                weights = np.array([1] + [SECONDARY] * (len(numbers) - 1), np.float32)
                share = min(1, (stop - start) / max(1, len(words) - len(breaks)))
                members = self._prototypes[numbers]
                return Named(unit_rows(weights @ members), share, members)
        return None

    def _find(self, name: str) -> list[int] | None:
        spellings = [name, *sorted(inflections(name))]
        if len(name) >= SHORTEST_TYPO and self._by_name.keys().isdisjoint(spellings):
            near = one_edit_away(name, "abcdefghijklmnopqrstuvwxyz") & self._by_name.keys()
            spellings = sorted(other for other in near if len(other) >= SHORTEST_TYPO and other != name[1:])
        return next((self._by_name[each] for each in spellings if each in self._by_name), None)


def _joined(name: str) -> str:
    """Without spaces, so that "table lamp" is "tablelamp"."""
    return "".join(terms(name))
