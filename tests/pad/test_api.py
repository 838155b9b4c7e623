import base64
import io
import json
import os
import shutil
import sys
import zipfile

import numpy as np
import pytest
from PIL import Image

import sbsr
from sbsr.demo import drawn_chair
from sbsr.gallery import natural_view

pytest.importorskip("fastapi")
from fastapi import FastAPI
from fastapi.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from sbsr.pad import create_app, guard

CHAIR = {"strokes": [stroke.tolist() for stroke in drawn_chair()]}
TOKEN = "a-token-of-some-length"


def connect(app, base="http://localhost:8765", caller="127.0.0.1"):
    """A client that calls the app directly, through no socket."""
    return TestClient(app, base_url=base, client=(caller, 50000))


@pytest.fixture(scope="module")
def index(demo):
    return sbsr.Index.open(demo.index)


@pytest.fixture(scope="module")
def app(index):
    return create_app(index)


@pytest.fixture(scope="module")
def client(app):
    return connect(app)


def hits(client, **body):
    response = client.post(
        "api/search", content=json.dumps(body), headers={"Content-Type": "application/json"}
    )
    return response.raise_for_status().json()["hits"]


def test_strokes_find_what_the_index_finds(client, index):
    expected = index.search(sbsr.Sketch.from_strokes(drawn_chair()), 7)
    assert [hit["id"] for hit in hits(client, **CHAIR, k=7)] == [hit.id for hit in expected]
    for k, more in (len(index) - 1, True), (len(index), False):
        assert client.post("api/search", json=CHAIR | {"k": k}).json()["more"] is more


def test_more_like_this_leaves_the_model_out(client, demo):
    found = hits(client, like=demo.hits[0].id, k=500)
    assert len(found) == demo.models - 1 and found[0]["name"].startswith("chair")


def test_a_hit_links_to_its_pictures_mesh_and_file(client, demo, index):
    hit = hits(client, **CHAIR)[0]
    small, turned = (client.get(hit[kind]) for kind in ("thumbnail", "picture"))
    assert Image.open(io.BytesIO(turned.content)).width > Image.open(io.BytesIO(small.content)).width
    assert "immutable" in turned.headers["cache-control"]
    views = client.get(hit["views"]).json()
    expected = natural_view(index, index.search(sbsr.Sketch.from_strokes(drawn_chair()))[0])
    np.testing.assert_allclose(views["picture"]["direction"], expected.direction, atol=0.01)
    mesh = client.get(hit["mesh"]).content
    vertices, faces = np.frombuffer(mesh, "<u4", 2)
    corners = np.frombuffer(mesh, "<u4", offset=8 + 12 * vertices)
    assert (len(corners), corners.max()) == (3 * faces, vertices - 1)
    download = client.get(hit["file"])
    assert download.content == demo.hits[0].path.read_bytes()
    assert download.headers["content-disposition"] == f'attachment; filename="{hit["name"]}"'


def test_uploads_of_every_kind(client, chair, models):
    air = b"v 4\n0 0 0\n0 1 0\n1 1 0\n1 1 1\n"
    mug = (models / "mug/mug-2.stl").read_bytes()
    for name, data, best in [
        ("clip", chair.read_bytes(), "chair"),
        ("A.STL", mug, "mug-2"),
        ("a.curves", air, ""),
    ]:
        answer = client.post("api/search/file", params={"name": name}, content=data).raise_for_status().json()
        assert answer["hits"][0]["name"].startswith(best)
        assert Image.open(io.BytesIO(base64.b64decode(answer["query"].partition(",")[2]))).format == "WEBP"


@pytest.mark.parametrize(
    "body",
    [
        "{",
        "{}",
        '{"strokes": []}',
        '{"strokes": [[[0, 0], [NaN, 1]]]}',
        '{"strokes": [[[0, 0, 0]]]}',
        '{"strokes3d": [[[0, 0, 0]]]}',
        '{"strokes": [[[0, 0], [1, 1]]], "like": "a"}',
        '{"strokes": [[[0, 0], [1, 1]]], "k": 0}',
        '{"path": "chair.png"}',
    ],
)
def test_a_bad_search_gets_one_line(client, body):
    response = client.post("api/search", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == 422 and len(response.json()["detail"].splitlines()) == 1


@pytest.mark.parametrize("view", ["", "1,2", "0,1,0,0,1,0", "nan,0,1,0,1,0"])
def test_a_bad_view_is_refused(client, demo, view):
    assert client.get("api/picture", params={"id": demo.hits[0].id, "view": view}).status_code == 422


def test_a_request_cannot_name_a_path(client, demo, chair, tmp_path):
    for route in "file", "download", "mesh", "thumbnail":
        for path in chair, demo.hits[0].path:
            assert client.get(f"api/{route}", params={"id": str(path)}).status_code == 404
    assert client.post("api/search", json={"like": str(chair)}).status_code == 404
    assert client.get("%2e%2e/app.py").status_code == 404
    name = str(tmp_path / "planted.stl")
    response = client.post("api/search/file", params={"name": name}, content=b"solid")
    assert response.json()["detail"].startswith(f"{name}: ") and not list(tmp_path.iterdir())


def triangle(*buffers):
    """A glTF scene whose corners lie in the first of these files."""
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": uri, "byteLength": 36} for uri in buffers],
    }


def test_nor_can_an_upload(client, tmp_path):
    (tmp_path / "private.bin").write_bytes(np.eye(3, dtype="<f4").tobytes())
    response = client.post("api/search/file?name=a.gltf", json=triangle(str(tmp_path / "private.bin")))
    assert response.status_code == 422 and "outside its folder" in response.json()["detail"]


def test_bodies_are_limited_whether_or_not_their_length_is_declared(client, monkeypatch):
    monkeypatch.setattr(guard, "MAX_UPLOAD_BYTES", 1000)
    for route, size in ("api/search/file", 1001), ("api/search", guard.MAX_JSON_BYTES + 1):
        assert client.post(route, content=bytes(size)).status_code == 413
        assert client.post(route, content=iter([bytes(size)])).status_code == 413


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example:8765"},
        {"Host": "localhost.other.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_other_pages_are_refused(client, headers):
    assert client.get("api/info", headers=headers).status_code == 403
    with pytest.raises(WebSocketDisconnect):
        client.websocket_connect("ws://localhost:8765/api/board", headers=dict(headers)).__enter__()


def test_but_may_link_to_the_page(client):
    page = client.get("", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert page.status_code == 200 and "default-src 'self'" in page.headers["content-security-policy"]


def test_other_machines_need_a_token(app, index):
    assert connect(app, caller="192.0.2.7").get("api/info").status_code == 403
    remote = connect(create_app(index, token=TOKEN), "http://pad.example:8765", "192.0.2.7")
    for url in "", "api/info", "?token=wrong", "?token=é":
        assert remote.get(url).status_code == 401
    assert remote.get("api/info", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert remote.get(f"?token={TOKEN}").url == "http://pad.example:8765/"
    assert remote.get("api/info").status_code == 200
    assert remote.get("api/info", headers={"Origin": "http://other.example"}).status_code == 403
    with pytest.raises(sbsr.UsageError, match="easy to guess"):
        create_app(index, token="")


def test_another_app_can_mount_it(app):
    host = FastAPI()
    host.mount("/parts", app)
    client = connect(host, "http://localhost/parts/")
    assert "<canvas" in client.get("").text
    assert client.get(hits(client, **CHAIR)[0]["thumbnail"]).status_code == 200
    description = client.get("api/openapi.json").json()
    assert description["servers"] == [{"url": "/parts"}]
    assert set(description["components"]["schemas"]["Result"]["properties"]) == set(hits(client, **CHAIR)[0])


def test_new_commits_are_served_without_a_restart(small_index, models, tmp_path):
    writer = small_index("a.stl")
    client = connect(create_app(sbsr.Index.open(writer.path)))
    (before,) = hits(client, **CHAIR)
    shutil.copy(models / "mug/mug-1.stl", tmp_path / "own/a.stl")
    writer.sync(tmp_path / "own")
    (after,) = hits(client, **CHAIR)
    assert after["id"] == before["id"] and after["thumbnail"] != before["thumbnail"]

    (tmp_path / "own/a.stl").unlink()
    stand_in = client.get(after["picture"])
    assert stand_in.content == writer.thumbnail(after["id"])
    assert "immutable" not in stand_in.headers["cache-control"]
    assert client.get(after["file"]).status_code == 404
    writer.remove(after["id"])
    assert hits(client, **CHAIR) == [] and client.get("api/info").json()["models"] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_names_work_everywhere(small_index):
    names = ['a "b"\n&id=%41+#?.stl', os.fsdecode(b"caf\xe9.stl")]
    client = connect(create_app(small_index(*names)))
    found = hits(client, **CHAIR)
    assert sorted(hit["name"] for hit in found) == names
    for hit in found:
        assert [client.get(hit[link]).status_code for link in ("thumbnail", "picture", "download")] == [
            200
        ] * 3
        assert len(hits(client, like=hit["id"])) == 1


def post(client, route, **body):
    return client.post(f"api/{route}", json=body).raise_for_status().json()


def test_the_library_is_listed_in_stretches_and_by_folder(client, index):
    whole = post(client, "models", count=500)
    assert [model["id"] for model in whole["models"]] == [model.id for model in index.models()]
    stretch = post(client, "models", start=50, count=3)
    assert (stretch["models"], stretch["total"]) == (whole["models"][50:53], len(index))
    assert post(client, "models", start=10**30)["models"] == []
    assert {"path": "mug", "models": 5} in post(client, "folders")["folders"]
    mugs = post(client, "models", folder=["mug"])["models"]
    assert [(mug["title"], mug["format"], mug["where"]) for mug in mugs[:1]] == [("mug-1", "STL", "mug")]
    assert post(client, "describe", ids=[mugs[0]["id"], "gone"])["models"] == mugs[:1]


def test_every_kind_of_search_takes_words_and_filters(client, index, chair):
    longest = float(np.median([max(model.size) for model in index]))
    options = {"text": "table", "size": [None, longest], "folder": ["table", "mug", "chair"], "group": True}
    expected = index.search(chair, 10, **options)
    params = {"name": "chair.png", "options": json.dumps(options)}
    found = client.post("api/search/file", params=params, content=chair.read_bytes()).json()["hits"]
    assert [(hit["id"], hit["confidence"]) for hit in found] == [(h.id, h.confidence) for h in expected] != []
    assert [hit["id"] for hit in hits(client, **options)] == [hit.id for hit in index.search(**options)]
    for bad in "{", "[]", '{"k": 3}', '{"size": [9, 1]}':
        response = client.post("api/search/file", params={"options": bad}, content=chair.read_bytes())
        assert response.status_code == 422 and len(response.json()["detail"].splitlines()) == 1


@pytest.mark.parametrize(
    ("name", "advice"), [("a.blend", "from Blender"), ("a.docx", "STL, 3MF"), ("a.png", "PNG")]
)
def test_advice_suits_the_kind_of_file(client, name, advice):
    detail = client.post("api/search/file", params={"name": name}, content=b"\0neither").json()["detail"]
    assert detail.startswith(f"{name}: ") and advice in detail


def test_a_gltf_file_is_downloaded_with_its_buffer_and_no_other_neighbour(tmp_path):
    (tmp_path / "own/data").mkdir(parents=True)
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 1]], "<f4").tobytes()
    for name in "data/shape.bin", "notes.txt":
        (tmp_path / "own" / name).write_bytes(corners)
    (tmp_path / "own/a.gltf").write_text(json.dumps(triangle("data/shape.bin", "notes.txt")))
    index = sbsr.Index.create(tmp_path / "index", "shape-histogram")
    assert index.add(tmp_path / "own").added == 1
    client = connect(create_app(index))
    (model,) = post(client, "models")["models"]
    with zipfile.ZipFile(io.BytesIO(client.get(model["download"]).content)) as archive:
        assert archive.namelist() == ["a.gltf", "data/shape.bin"]
        assert archive.read("data/shape.bin") == corners
    assert client.get(model["file"]).json()["asset"]
