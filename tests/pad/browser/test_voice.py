import pytest
from playwright.sync_api import expect

from sbsr.board import Command
from tests.board.speech import spoken
from tests.pad.browser.reading import button, drawn, heading, names, settled, until, until_pixels
from tests.pad.driving import WITH_CAMERA, server

pytest.importorskip("pocketsphinx")

# A microphone that says what a test tells it to, and whose permission a test can hold back.
MICROPHONE = """
window.tracks = [];
navigator.mediaDevices.getUserMedia = async () => {
    await window.permission;
    const context = new AudioContext({ sampleRate: 48000 });
    const output = context.createMediaStreamDestination();
    new ConstantSourceNode(context, { offset: 0 }).connect(output);
    window.say = (samples) => {
        const buffer = new AudioBuffer({ length: samples.length, sampleRate: 16000 });
        buffer.copyToChannel(Float32Array.from(samples, (sample) => sample / 32768), 0);
        const source = new AudioBufferSourceNode(context, { buffer });
        source.connect(output);
        source.start();
        return new Promise((resolve) => (source.onended = resolve));
    };
    tracks.push(...output.stream.getTracks());
    return output.stream;
};
"""
ALL_OFF = "tracks.every((track) => track.readyState === 'ended')"


def with_microphone(page):
    page.add_init_script(MICROPHONE)


def listen(page):
    button(page, "Voice").click()
    expect(button(page, "Listening")).to_be_visible()


def test_the_microphone_is_off_or_visibly_on(visit, address, chair):
    page = visit(address, with_microphone)
    button(page, "3D board").click()
    page.evaluate("() => { window.permission = new Promise((resolve) => (window.allow = resolve)) }")
    button(page, "Voice").click()
    button(page, "2D sketch").click()
    page.evaluate("allow()")
    until(page, f"tracks.length === 1 && {ALL_OFF}")

    for hide in (
        lambda: page.locator(".similar").first.dispatch_event("click"),
        lambda: page.set_input_files("#file", chair),
        lambda: page.evaluate("tracks.at(-1).dispatchEvent(new Event('ended'))"),
    ):
        button(page, "3D board").click()
        listen(page)
        assert not page.evaluate(ALL_OFF)
        hide()
        until(page, ALL_OFF)
        expect(page.locator("#listening")).to_be_hidden()
    expect(page.get_by_role("alert")).to_contain_text("The microphone was disconnected")


@pytest.mark.slow
def test_every_command_is_obeyed(visit, demo, tmp_path):
    said = set()

    def say(phrase):
        """Like a person, it repeats itself if it is not heard: a busy machine drops sound."""
        said.add(phrase)
        for _ in range(5):
            page.evaluate(
                "(samples) => say(samples)", memoryview(spoken(phrase, tmp_path)).cast("h").tolist()
            )
            try:
                return expect(status).to_contain_text(f"Heard “{phrase}”", timeout=20_000)
            except AssertionError:
                continue
        pytest.fail(f"{phrase!r} was not heard")

    with server(demo.index, program=("-u", "-c", WITH_CAMERA)) as (address, _):
        page = visit(address, with_microphone)
        status = page.locator("#board-status")
        button(page, "3D board").click()
        page.get_by_label("Draw with").select_option("Kinect")
        expect(status).to_contain_text("The pen is up")
        listen(page)
        for strokes, (begin, end) in enumerate([("start", "pause"), ("resume", "search")], 1):
            say(begin)
            expect(status).to_contain_text("Drawing with the right hand")
            until_pixels(page, "#stage", "g < 50 && a === 255")
            say(end)
            expect(status).to_contain_text("The pen is up")
            assert len(drawn(page, "board")) == strokes
        expect(heading(page)).to_have_text("Closest to your 3D sketch")
        count = len(settled(page))
        say("show more results")
        expect(names(page)).to_have_count(2 * count)
        for phrase, strokes in ("undo", 1), ("redo", 2), ("reset", 0):
            say(phrase)
            assert len(drawn(page, "board")) == strokes
        for phrase, name, pressed in [
            ("left", "Left", "true"),
            ("right", "Right", "true"),
            ("side view", "Side", "true"),
            ("front view", "Front", "true"),
            ("point mode", "Points", "true"),
            ("line mode", "Points", "false"),
        ]:
            say(phrase)
            expect(button(page, name)).to_have_attribute("aria-pressed", pressed)
    assert said == set(Command)
