"""Applying an SVG's style sheets, of which resvg knows only a part, so that it meets plain attributes."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2
from tinycss2.ast import Node

from sbsr.inputs.sketches.css_values import UNKNOWN, Variables, plain_value

Declaration = tuple[str, str, bool]
"""A property, its value, and whether it is important."""

MAX_MATCHES = 3_000_000
"""Elements times the rules that must be tried on every one of them: a few seconds' work."""
PRESENTATION = {"fill", "stroke", "color", "stop-color", "stroke-width", "opacity", "transform"}
"""Attributes that hold CSS, and that may hold what resvg does not know."""
_GROUPING_RULES = ("media", "supports", "layer", "container", "scope")
_OTHER_MEDIA = ("print", "dark", "forced-colors", "inverted-colors", "prefers-contrast")
_DRAWN_ON = ("stroke-dashoffset", "opacity", "stroke-opacity", "visibility")
"""What an animation starts from in order to hide a line that it then draws."""


def apply_styles(root: Element) -> None:
    """Give each element the values that the cascade gives it, as attributes and an inline style."""
    matcher = cssselect2.Matcher()
    for sheet in root.iter():
        if sheet.tag.rpartition("}")[2] == "style":
            _add_rules(matcher, tinycss2.parse_stylesheet("".join(sheet.itertext()), True, True), "")
            sheet.clear()
    if len(matcher.other_selectors) * sum(1 for _ in root.iter()) > MAX_MATCHES:
        raise ValueError("its style sheet is too large")
    # Selectors may ask for attributes, so nothing changes until every element has been matched.
    styles = list(_cascade(cssselect2.ElementWrapper.from_xml_root(root), matcher, Variables()))
    has_lines = any(style.get("stroke", "") not in ("", "none") for _, style in styles)
    for element, style in styles:
        element.attrib.pop("style", None)
        tag = element.tag.rpartition("}")[2]
        if style.get("fill") == UNKNOWN:  # It must not hide the lines, but a drawing may have only fills.
            style["fill"] = "none" if has_lines or tag == "rect" else "currentColor"
        if tag == "svg":  # These lay it out on a web page.
            style = {name: value for name, value in style.items() if name not in ("width", "height")}
        if "marker" in style:
            style = dict.fromkeys(("marker-start", "marker-mid", "marker-end"), style["marker"]) | style
        if "mix-blend-mode" in style:  # resvg reads this one only from a style.
            element.set("style", f"mix-blend-mode:{style.pop('mix-blend-mode')}")
        for name, value in style.items():
            if value:
                element.set(name, value)
            else:
                element.attrib.pop(name, None)
    if paper := root.get("background-color") or root.get("background"):
        root.set("style", f"background-color:{paper}")


def _cascade(
    node: cssselect2.ElementWrapper, matcher: cssselect2.Matcher, inherited: Variables
) -> Iterator[tuple[Element, dict[str, str]]]:
    element = node.etree_element
    declarations = [found for *_, pseudo, rule in matcher.match(node) if not pseudo for found in rule]
    declarations += _inline(element.get("style", ""))
    declarations.sort(key=lambda declaration: declaration[2])
    values = {name: value for name, value in element.items() if name in PRESENTATION or "var(" in value}
    values.pop("style", None)
    values |= {name: value for name, value, _ in declarations}
    variables = inherited.extended({name: values.pop(name) for name in list(values) if name.startswith("--")})
    if values.keys() & {"animation", "animation-name"}:
        values |= dict.fromkeys(values.keys() & _DRAWN_ON, "unset")
    yield element, {name: plain_value(name, value, variables) for name, value in values.items()}
    for child in node.iter_children():
        yield from _cascade(child, matcher, variables)


def _add_rules(matcher: cssselect2.Matcher, rules: Iterable[Node], outer: str) -> None:
    """`outer` is the selector that these rules are nested in."""
    rules = list(rules)
    if outer and (declarations := _declarations(rules)):
        with suppress(cssselect2.SelectorError):
            for selector in cssselect2.compile_selector_list(outer):
                matcher.add_selector(selector, declarations)
    for rule in rules:
        if rule.type == "qualified-rule":
            selector = tinycss2.serialize(rule.prelude).strip()
            if outer:
                selector = ",".join(
                    (part if "&" in part else f"& {part}").replace("&", f":is({outer})")
                    for part in selector.split(",")
                )
        elif rule.type == "at-rule" and rule.content and _applies(rule):
            selector = outer
        else:
            continue
        if len(selector) < 2**16:  # Nesting multiplies its length.
            _add_rules(matcher, tinycss2.parse_blocks_contents(rule.content, True, True), selector)


def _applies(rule: Node) -> bool:
    """Whether a conditional rule holds on a light screen in a current browser."""
    condition = tinycss2.serialize(rule.prelude).strip().lower()
    if rule.lower_at_keyword not in _GROUPING_RULES:
        return False
    if rule.lower_at_keyword == "media":
        return any(
            any(word in query for word in _OTHER_MEDIA) == query.strip().startswith("not")
            for query in condition.split(",")
        )
    return rule.lower_at_keyword != "supports" or not condition.startswith("not")


@lru_cache(maxsize=256)  # An editor gives most elements the same style.
def _inline(style: str) -> list[Declaration]:
    return _declarations(tinycss2.parse_blocks_contents(style, True, True))


def _declarations(nodes: Iterable[Node]) -> list[Declaration]:
    return [
        (
            node.name if node.name.startswith("--") else node.lower_name,
            tinycss2.serialize(node.value),
            node.important,
        )
        for node in nodes
        if node.type == "declaration" and (node.name.startswith("--") or _is_attribute(node.lower_name))
    ]


def _is_attribute(name: str) -> bool:
    """Whether a property can be written as an attribute, and names no link and no element."""
    plain = name.isascii() and name[0].isalpha() and name.replace("-", "").isalpha()
    return plain and not name.endswith(("href", "xmlns")) and name not in ("id", "style", "class")
