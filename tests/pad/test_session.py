import base64

import pytest

import sbsr

pytest.importorskip("fastapi")
from fastapi.testclient import TestClient

from sbsr.pad import create_app, session

STROKE = [[0, 0, 0], [0, 1, 0], [1, 1, 1]]


@pytest.fixture
def ask(demo):
    """Sends an order, and returns the first snapshot in which it is done and no source is running."""
    client = TestClient(create_app(sbsr.Index.open(demo.index)), client=("127.0.0.1", 50000))
    with client.websocket_connect("ws://localhost/api/board") as socket:
        sent = []

        def send(**order):
            sent.append(order)
            socket.send_json(order)
            while (news := socket.receive_json())["orders"] < len(sent) or news["source"] != "none":
                pass
            return news

        yield send


def test_a_stroke_is_sent_once(ask):
    ask(stroke=STROKE)
    news = ask(command="search")
    assert (news["kept"], news["strokes"], len(news["hits"])) == (1, [], 10)
    assert ask(command="reset")["kept"] == 0


def test_a_relay_hands_each_stroke_over_once_after_its_source(demo):
    client = TestClient(create_app(sbsr.Index.open(demo.index)), client=("127.0.0.1", 50000))
    rows = "".join(f"{step * 333_333}" + f",{step / 30},0,2,2" * 25 + "\n" for step in range(6))
    with client.websocket_connect("ws://localhost/api/board?relay=true") as socket:
        socket.send_json({"recording": base64.b64encode(rows.encode()).decode()})
        news = [socket.receive_json()]
        while not news[-1]["orders"] or news[-1]["source"] != "none":
            news.append(socket.receive_json())
    began, finished = (event for snapshot in news for event in snapshot["events"])
    assert began == {"source": "recording"} and finished["stroke"][-1][0] == pytest.approx(5 / 30, abs=0.02)
    assert (news[-1]["kept"], news[-1]["strokes"]) == (0, [])


def test_a_bad_order_is_explained_and_the_board_lives_on(ask, monkeypatch):
    monkeypatch.setattr(session, "MAX_POINTS", 5)
    ask(stroke=STROKE)
    for order, message in [
        ({"command": "dance"}, "no command 'dance'"),
        ({"stroke": [[0, 0]]}, "stroke"),
        ({"stroke": STROKE}, "at most 5 points"),
        ({"replay": "recording.csv"}, "not permitted"),
        ({"recording": base64.b64encode(b"1,2,3\n").decode()}, "the recording: it is no Kinect recording"),
        ({"source": "camera"}, "start it with --kinect"),
    ]:
        assert message in ask(**order)["message"]
    news = ask(command="search")
    assert news["message"] is None and news["hits"]
