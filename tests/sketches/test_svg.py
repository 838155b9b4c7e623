import base64

import numpy as np
import pytest

from bench.sketch_forms import encode
from sbsr.errors import SketchError
from sbsr.inputs.sketches import Sketch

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
