import dataclasses
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trimesh

from sbsr import Index, Sketch3D, SketchError, UsageError
from sbsr.board import Board, Command, Frame, Joint, replay, timed_points

LINE = [[0.0, 0.0, 0.0], [1.0, 2.0, 3.0]]
OTHER = [[5.0, 5.0, 5.0], [6.0, 6.0, 6.0]]


@pytest.fixture
def board():
    return Board(lambda sketch, k: list(range(25))[:k])


def wave(board, start):
    """For a second, the right hand moves along x and the left along y."""
    for time in start + np.arange(30) / 30:
        board.feed(Frame(time, Joint([0, 0.2 * time, 2]), Joint([0.2 * time, 0, 2])))


def test_only_drawing_leaves_ink(board):
    wave(board, 0)
    idle = board.snapshot()
    assert (idle.state, idle.strokes) == ("idle", [])
    np.testing.assert_allclose(idle.cursor, [0.193, 0, 2], atol=0.002)
    for start, command in enumerate(["start", "pause", "resume", "left"], 1):
        board.command(command)
        wave(board, start)
    live = board.snapshot().strokes
    done = board.command("pause").strokes
    expected = [[[0.2, 0], [0.39, 0]], [[0.6, 0], [0.79, 0]], [[0, 0.8], [0, 0.99]]]
    for strokes in (live, done):
        np.testing.assert_allclose([np.array(s)[[0, -1], :2] for s in strokes], expected, atol=0.01)


def test_results_come_in_pages(board):
    board.add_stroke(LINE)
    pages = [board.command(command) for command in ["search"] + 3 * ["show more results"]]
    assert [(page.hits[0], len(page.hits), page.first_rank, page.has_more) for page in pages] == [
        (0, 10, 1, True),
        (10, 10, 11, True),
        (20, 5, 21, False),
        (20, 5, 21, False),
    ]
    assert "no more" in pages[-1].message
    assert board.command("search").first_rank == 1
    assert board.command("reset").hits == []


def test_more_results_are_those_of_the_sketch_that_was_searched():
    board = Board(lambda sketch, k: [len(sketch.strokes)] * k)
    board.add_stroke(LINE)
    board.command("search")
    board.add_stroke(OTHER)
    assert board.command(Command.MORE).hits == [1] * 10


def test_undo_takes_back_the_last_stroke_or_reset(board):
    board.add_stroke(LINE)
    board.add_stroke(LINE)
    assert board.command("reset").strokes == board.command("reset").strokes == []
    board.add_stroke(OTHER)
    assert board.command("undo").strokes == []
    assert board.command("redo").strokes == [OTHER]
    assert [board.command("undo").strokes for _ in range(4)] == [[], [LINE, LINE], [LINE], []]
    last = board.command("undo")
    assert (last.can_undo, last.can_redo, last.message) == (False, True, "there is nothing to undo")


def test_nothing_waits_for_a_search_and_a_late_answer_is_dropped():
    begun, go = threading.Event(), threading.Event()

    def search(sketch, k):
        begun.set()
        assert go.wait(60)
        return ["late"]

    board = Board(search)
    board.add_stroke(LINE)
    with ThreadPoolExecutor(1) as pool:
        searching = pool.submit(board.command, "search")
        assert begun.wait(60)
        assert board.command("side view").view == "side"
        board.command("reset")
        go.set()
        assert searching.result().hits == []


@pytest.mark.parametrize("seed", range(5))
def test_no_run_of_commands_loses_a_stroke(board, seed):
    rng = np.random.default_rng(seed)
    for number in range(30):
        board.add_stroke([[number, 0, 0], [number, 1, 0]])
        for command in rng.choice(list(Command), 5):
            board.command(command)
    seen = board.snapshot().strokes
    for command in ["redo"] * 30 + ["undo"] * 60:
        seen += board.command(command).strokes
    assert {stroke[0][0] for stroke in seen} == set(range(30))


def test_a_snapshot_is_json_and_shows_the_display_settings(board):
    wave(board, 0)
    board.add_stroke(LINE)
    first = board.command("side view")
    shown = json.loads(json.dumps(dataclasses.asdict(board.command("point mode"))))
    assert (first.mode, shown["view"], shown["mode"], shown["strokes"]) == ("lines", "side", "points", [LINE])
    assert shown["revision"] > first.revision
    assert (board.command("front view").view, board.command("line mode").mode) == ("front", "lines")


def test_mistakes(board):
    assert "blank" in board.command("search").message
    assert board.command("pause").message is None
    with pytest.raises(UsageError, match="show more results"):
        board.command("fly")
    for stroke in ([], [[1, 2]], [[0, 0, np.nan]], "abc"):
        with pytest.raises(SketchError):
            board.add_stroke(stroke)


def test_threads_share_a_board(board):
    board.command("start")
    points = ((step / 30, (step / 100, 0, 0)) for step in range(200))
    with ThreadPoolExecutor(2) as pool:
        drawing = pool.submit(board.follow, timed_points(points))
        pool.submit(
            lambda: [(board.add_stroke(LINE), board.command("side view")) for _ in range(50)]
        ).result()
        drawing.result()
    assert len(board.sketch().strokes) == 51


def test_a_recording_goes_from_joints_to_hits(data, tmp_path):
    index = Index.create(tmp_path / "index", "shape-histogram")
    index.add(trimesh.creation.icosphere(), id="ball")
    index.add(trimesh.creation.box(), id="cube")
    index.add(Sketch3D.from_file(recording := data / "air/kinect-v2/Ges03_drawlines.csv"), id="zigzag")
    board = Board(index)
    board.command("start")
    board.follow(replay(recording))
    hits = board.command("search").hits
    assert (len(hits), hits[0].id, hits[0].score) == (3, "zigzag", pytest.approx(1))


def test_replay_keeps_the_pace_and_names_a_wrong_file(tmp_path, monkeypatch):
    path, waits = tmp_path / "recording.csv", []
    path.write_text("".join(f"{5_000_000 * step}" + ",0,0,2,2" * 25 + "\n" for step in range(3)))
    monkeypatch.setattr("time.monotonic", lambda: sum(waits))
    monkeypatch.setattr("time.sleep", waits.append)
    assert [frame.time for frame in replay(path, speed=2)] == [0, 0.5, 1]
    assert waits == [0, 0.25, 0.25]
    path.write_text("1,2,3\n")
    with pytest.raises(SketchError, match=r"recording\.csv: it is no Kinect recording"):
        replay(path)
