import base64
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from bench.sketch_forms import encode
from sbsr.errors import SketchError
from sbsr.inputs.sketches import Sketch
from sbsr.inputs.sketches.css import apply_styles

NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'


def svg(body, page='viewBox="0 0 110 110"'):
    return f"<svg {NAMESPACES} {page}>{body}</svg>".encode()


def embed(content, kind):
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


@pytest.fixture
def lines(house):
    return "".join(f'<polyline fill="none" points="{" ".join(map(str, np.ravel(s)))}"/>' for s in house)


@pytest.mark.parametrize(
    ("body", "page"),
    [
        ('<g stroke="black">{}</g>', 'viewBox="0 0 110 110"'),
        ('<g stroke="white">{}</g>', 'width="210mm" height="297mm"'),
        ('<g stroke="red" stroke-width="0.1">{}</g>', 'width="2000" height="900"'),
        ('<g stroke="currentColor">{}</g>', ""),
        ('<rect width="100%" height="100%"/><g stroke="yellow">{}</g>', 'width="701" height="333"'),
        ('<defs><g id="a">{}</g></defs><use xlink:href="#a" stroke="black"/>', 'viewBox="0 0 110 110"'),
        (
            '<filter id="f"><feGaussianBlur stdDeviation="9"/></filter><g stroke="red" '
            'filter="url(#f)">{}</g>',
            "",
        ),
    ],
)
def test_pages_and_pens(lines, drawing, likeness, body, page):
    pixels = Sketch.from_bytes(svg(body.format(lines), page)).pixels
    assert likeness(pixels, drawing) > 0.98 and max(pixels.shape) > 300


def test_svg_copied_from_a_web_page_has_no_namespace(lines, drawing, likeness):
    file = f'<svg viewBox="0 0 110 110" stroke="black">{lines}</svg>'.encode()
    assert likeness(Sketch.from_bytes(file).pixels, drawing) > 0.98


@pytest.mark.parametrize("side", [110, 40])
def test_embedded_pictures_are_drawn(drawing, likeness, side):
    file = svg(f'<image width="{side}" height="{side}" href="{embed(encode(drawing), "png")}"/>')
    assert likeness(Sketch.from_bytes(file).pixels, drawing) > 0.98


@pytest.mark.parametrize(
    "body",
    [
        '<image width="99" height="99" href="{path}"/>',
        '<image width="99" height="99" xlink:href="{path}"/>',
        '<image width="99" height="99" href="#a.png"/>',
        '<image width="99" height="99" href="{nested}"/>',
        '<filter id="f"><feImage href="{path}"/></filter><rect width="99" height="99" fill="none" '
        'filter="url(#f)"/>',
    ],
)
def test_local_files_are_not_read(drawing, tmp_path, monkeypatch, body):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "a.png"
    for file in (path, tmp_path / "#a.png"):
        file.write_bytes(encode(drawing))
    nested = embed(svg(f'<image width="99" height="99" href="{path}"/>'), "svg+xml")
    with pytest.raises(SketchError, match="blank"):
        Sketch.from_bytes(svg(body.format(path=path, nested=nested)))


def test_external_entities_are_not_read(lines, tmp_path):
    (tmp_path / "part").write_text(f'<g stroke="black">{lines}</g>')
    doctype = f'<!DOCTYPE svg [<!ENTITY part SYSTEM "{(tmp_path / "part").as_uri()}">]>'
    with pytest.raises(SketchError, match="entity"):
        Sketch.from_bytes(doctype.encode() + svg("&part;"))


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (svg(""), "blank"),
        (svg("<g>"), "not a valid SVG"),
        (b"<html><p>Not found</p></html>", "not a valid SVG"),
        (svg("", 'width="0" height="0"'), "not a valid SVG"),
        (svg("", 'viewBox="0 0 1e9 1"'), "narrow"),
        (svg("<g>" * 200 + "</g>" * 200), "deep"),
    ],
    ids=["empty", "unclosed", "html", "no size", "narrow", "deep"],
)
def test_bad_svg(file, cause):
    with pytest.raises(SketchError, match=cause):
        Sketch.from_bytes(file)


def pixels_of(body, page='viewBox="0 0 110 110"'):
    return Sketch.from_bytes(svg(body, page)).pixels


PAINTS = [
    "light-dark(rgb(0, 0, 0), rgb(255, 255, 255))",
    "light-dark(var(--ink, #000), #fff)",
    "var(--missing)",
    "var(--missing, var(--other, navy))",
    "black; stroke: color(display-p3 0 0 0)",
    "oklch(30% 0.1 250)",
    "lab(10 0 0 / 90%)",
    "rgb(0 0 0 / 80%)",
    "hsl(120deg 50% 20%)",
    "color-mix(in srgb, black 80%, white)",
    "rgb(from black r g b)",
    "currentcolor",
    "CanvasText",
    "rebeccapurple",
    "#000 icc-color(profile, 1)",
    "some-colour-of-the-future(1)",
]


@pytest.mark.parametrize("paint", PAINTS)
def test_modern_colours_draw_lines_on_modern_paper(house, drawing, likeness, paint):
    shapes = "".join(f'<polyline points="{" ".join(map(str, np.ravel(s)))}"/>' for s in house[1:])
    outline = f'<polygon points="{" ".join(map(str, np.ravel(house[0])))}" style="fill: oklch(1 0 0)"/>'
    paper = '<rect width="110" height="110" fill="light-dark(color(srgb 1 1 1), #121212)"/>'
    assert (
        likeness(pixels_of(f'{paper}<g fill="none" style="stroke: {paint}">{outline}{shapes}</g>'), drawing)
        > 0.98
    )


@pytest.mark.parametrize(
    "sheet",
    [
        ":root { --c: #123; --w: calc(0.05rem + 2px / 4) } .a { stroke: var(--c); stroke-width: var(--w) }",
        ":root { --ink: white } g { --ink: black } polyline { stroke: var(--ink) }",
        ".a { stroke: black } @media (prefers-color-scheme: dark) { .a { stroke: white } }",
        "@layer base { @media screen { @supports (color: red) { :where(.a):not(.b) { STROKE: black } } } }",
        "svg { & .a { polyline { stroke: black } } }",
        ".a { stroke: black !important } #b { stroke: white }",
        ".a { stroke: black; stroke-dasharray: 999; stroke-dashoffset: 999; animation: draw 1s forwards }",
        ".a { --a: var(--b) var(--b); --b: var(--a) var(--a); stroke: var(--a) }",
        "svg { width: 100%; height: auto } .a { stroke: black; transform: translateX(0.1rem) rotate(1turn) }",
    ],
)
def test_modern_style_sheets(lines, drawing, likeness, sheet):
    paper = '<rect width="110" height="110" fill="white"/>'
    body = f'<style>{sheet.replace("&", "&amp;")}</style>{paper}<g id="b" class="a">{lines}</g>'
    assert likeness(pixels_of(body), drawing) > 0.98


def test_a_css_transform_is_applied(lines, drawing, likeness):
    body = f'<g stroke="black" style="transform: translate(110px, 110px) rotate(0.5turn)">{lines}</g>'
    assert likeness(pixels_of(body), drawing[::-1, ::-1]) > 0.98


def test_fills_whose_variables_are_missing_hide_no_lines(lines, drawing, likeness):
    paper = '<rect width="110" height="110" fill="var(--paper)"/>'
    filled = lines.replace('"none"', '"var(--face)"')
    assert likeness(pixels_of(f'{paper}<g stroke="var(--ink)">{filled}</g>'), drawing) > 0.98
    disc = pixels_of(f'{paper}<circle cx="55" cy="55" r="40" fill="var(--ink)"/>')
    assert likeness(disc, pixels_of('<circle cx="55" cy="55" r="40"/>')) > 0.98


@pytest.mark.parametrize(
    ("body", "page"),
    [
        ('<g transform="scale(0.01)" stroke-width="200">{}</g>', 'viewBox="0 0 1.1 1.1"'),
        ('<g transform="matrix(900 0 0 900 0 0)" stroke-width="0.001">{}</g>', 'viewBox="0 0 1e5 1e5"'),
        ('<g stroke-width="30">{}</g>', 'width="1500" height="1000"'),
        ('<svg viewBox="0 0 110 110" width="1" height="1" stroke-width="90">{}</svg>', 'viewBox="0 0 1 1"'),
        ('<defs><g id="a">{}</g></defs><use href="#a" transform="scale(900)"/>', 'viewBox="0 0 1e5 1e5"'),
    ],
)
def test_non_scaling_strokes_are_thin_lines(lines, drawing, likeness, body, page):
    sheet = "<style>polyline { stroke: black; vector-effect: non-scaling-stroke }</style>"
    pixels = pixels_of(sheet + body.format(lines), page)
    assert likeness(pixels, drawing) > 0.98 and pixels.min() < 64 and 0.005 < np.mean(pixels < 128) < 0.06


def test_a_style_cannot_name_a_file(drawing, tmp_path):
    (tmp_path / "a.png").write_bytes(encode(drawing))
    with pytest.raises(SketchError, match="blank"):
        pixels_of(f'<image width="99" height="99" style="href: {tmp_path / "a.png"}"/>')


def test_damaged_css_raises_only_sketch_errors(lines):
    rng = np.random.default_rng(0)
    sheet = f".a {{ stroke-width: clamp(1px, calc((1 + 2) * 1px), 4px); stroke: {'; color: '.join(PAINTS)} }}"
    words = re.findall(r"[\w-]+|.", sheet.replace("; color:", "} polyline { stroke:"))
    for _ in range(150):
        root = ElementTree.fromstring(svg(f"<style/><g class='a'>{lines}</g>"))
        start = rng.integers(len(words))
        root[0].text = "".join(word for word in words[: start + 9] if rng.random() > 0.08)
        apply_styles(root)
        assert not any("var(" in element.get("stroke", "") for element in root.iter())


def test_real_exports(data, likeness):
    plain = Sketch.from_file(data / "cases/svg/plain.svg").pixels
    for path in data.glob("cases/svg/*.svg"):
        assert likeness(Sketch.from_file(path).pixels, plain) > 0.98, path
