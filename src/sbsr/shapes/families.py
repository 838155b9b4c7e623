"""Named families of models, each a function from random choices to a solid."""

from collections.abc import Callable

import numpy as np

from sbsr.shapes.solids import Solid


class Dice:
    """A generator's random choices. Calling it draws a number between two bounds."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def __call__(self, low: float, high: float) -> float:
        return low + (high - low) * self._rng.random()

    def odds(self, chance: float = 0.5) -> bool:
        return self(0, 1) < chance

    def count(self, fewest: int, most: int) -> int:
        return int(self._rng.integers(fewest, most + 1))

    def pick[T](self, *options: T) -> T:
        return options[self.count(0, len(options) - 1)]


Recipe = Callable[[Dice], Solid]


class Families(dict[str, Callable[[np.random.Generator], Solid]]):
    """Generators by the name of the category that they make."""

    def add(self, name: str) -> Callable[[Recipe], Recipe]:
        """A decorator that lists a recipe under a name, and leaves it for other recipes to call."""

        def listed(recipe: Recipe) -> Recipe:
            self[name] = lambda rng: recipe(Dice(rng))
            return recipe

        return listed
