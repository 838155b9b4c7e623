"""CSS values in the plain forms that resvg reads: no variables, sums, new colours or new units."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import tinycss2
from tinycss2.ast import Node

from sbsr.inputs.sketches.colours import plain_colour, split_arguments

PAINTS = {"fill", "stroke", "color", "stop-color", "background", "background-color"}
UNKNOWN = "unknown"
"""The fill whose variable has no value."""
MAX_SUBSTITUTIONS = 200
"""For one value. Variables may refer to themselves, or double in length at each step."""
UNITS = {"px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6}
UNITS |= {"rem": 16, "em": 16, "deg": 1, "turn": 360, "rad": 180 / math.pi, "grad": 0.9}
"""In pixels, or in degrees."""
_WIDE_KEYWORDS = ("unset", "revert", "revert-layer")


@dataclass(frozen=True)
class Variables:
    """The custom properties that an element has or inherits, and the values worked out with them."""

    values: dict[str, str] = field(default_factory=dict)
    known: dict[tuple[str, str], str] = field(default_factory=dict)

    def extended(self, values: dict[str, str]) -> Variables:
        return Variables(self.values | values) if values else self


def plain_value(name: str, value: str, variables: Variables) -> str:
    """The value of a property, or nothing if it is to be inherited or left at its default."""
    if (name, value) not in variables.known:
        variables.known[name, value] = _plain_value(name, value, variables)
    return variables.known[name, value]


def _plain_value(name: str, value: str, variables: Variables) -> str:
    try:
        tokens = _substituted(_parse(value), variables, iter(range(MAX_SUBSTITUTIONS)))
    except LookupError:  # The variable belongs to the web page that the drawing was copied from.
        return {"stroke": "currentColor", "fill": UNKNOWN}.get(name, "")
    words = [token for token in tokens if token.type != "whitespace"]
    keyword = getattr(words[0], "lower_value", "") if words else "unset"
    if keyword in _WIDE_KEYWORDS or keyword == "initial":
        return {"fill": "black", "stroke": "none"}.get(name, "") if keyword == "initial" else ""
    if name.startswith("background"):
        colour = plain_colour(words[-1:])
        return colour if colour.startswith("#") else ""
    if name in PAINTS:
        colour = plain_colour(words)
        return "" if (name, colour) == ("color", "currentColor") else colour
    if name == "d" and words[0].type == "function":
        return "".join(token.value for token in words[0].arguments if token.type == "string")
    return _transform(words) if name == "transform" else "".join(map(_plain_length, tokens)).strip()


def _parse(value: str) -> list[Node]:
    tokens: list[Node] = tinycss2.parse_component_value_list(value, skip_comments=True)
    return tokens


def _substituted(tokens: Iterable[Node], variables: Variables, budget: Iterator[int]) -> list[Node]:
    """With each `var()` and `light-dark()` replaced. Raises LookupError if a variable has no value."""
    result = []
    for token in tokens:
        if token.type == "function" and token.lower_name in ("var", "light-dark"):
            if next(budget, None) is None:
                raise LookupError
            comma = token.arguments.index(",") if "," in token.arguments else len(token.arguments)
            first, rest = token.arguments[:comma], token.arguments[comma + 1 :]
            if token.lower_name == "light-dark":
                chosen = first
            elif (name := tinycss2.serialize(first).strip()) in variables.values or not rest:
                chosen = _parse(variables.values[name])
            else:
                chosen = rest
            result += _substituted(chosen, variables, budget)
            continue
        if token.type == "function":
            token.arguments = _substituted(token.arguments, variables, budget)
        elif token.type == "() block":
            token.content = _substituted(token.content, variables, budget)
        result.append(token)
    return result


def _transform(functions: list[Node]) -> str:
    """CSS's transforms have units and one-axis forms, which the attribute lacks."""
    forms = {"translatex": "translate({} 0)", "translatey": "translate(0 {})", "rotatez": "rotate({})"}
    forms |= {"scalex": "scale({} 1)", "scaley": "scale(1 {})", "translate3d": "translate({})"}
    steps = []
    for function in (token for token in functions if token.type == "function"):
        numbers = [_plain_length(token) for argument in split_arguments(function) for token in argument]
        kept = numbers[:2] if function.lower_name == "translate3d" else numbers
        steps.append(forms.get(function.lower_name, function.name + "({})").format(" ".join(kept)))
    return " ".join(steps)


def _plain_length(token: Node) -> str:
    if token.type in ("dimension", "function"):
        try:
            return f"{_number(token):.9g}"
        except LookupError, ValueError, ArithmeticError:  # No length, or one that depends on the page.
            pass
    return str(token.serialize())


def _number(token: Node) -> float:
    if token.type in ("number", "dimension"):
        return float(token.value * (UNITS[token.lower_unit] if token.type == "dimension" else 1))
    if token.type == "() block":
        return _sum([inner for inner in token.content if inner.type != "whitespace"])
    if token.type != "function":
        raise ValueError
    rank = {"calc": 0, "min": 0, "clamp": 1, "max": -1}[token.lower_name]
    return sorted(map(_sum, split_arguments(token)))[rank]


def _sum(tokens: list[Node]) -> float:
    """Of terms and factors, as in `calc()`."""
    terms = [_number(tokens[0])]
    for operator, operand in zip(tokens[1::2], map(_number, tokens[2::2]), strict=True):
        if operator in ("*", "/"):
            terms[-1] *= operand if operator == "*" else 1 / operand
        else:
            terms.append(-operand if operator == "-" else operand)
    return sum(terms)
