"""The routes."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any
from urllib.parse import parse_qs

import numpy as np
from fastapi import Depends, FastAPI, Query, Request, Response, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.background import BackgroundTask
from starlette.requests import ClientDisconnect

import sbsr
from sbsr.cores import usable_cores
from sbsr.errors import DependencyError, Error, StoreError, UsageError
from sbsr.pad.camera import Camera, OpenSensor
from sbsr.pad.captions import MODEL_SUFFIXES
from sbsr.pad.content import Content, Gone, plain_name, write_zip
from sbsr.pad.duplicates import Duplicates
from sbsr.pad.guard import MAX_UPLOAD_BYTES, Guard
from sbsr.pad.library import Library
from sbsr.pad.scanning import Scanner
from sbsr.pad.schema import (
    About,
    Answer,
    Browse,
    Count,
    Folders,
    Groups,
    Ids,
    Json,
    Models,
    Options,
    Parent,
    Problem,
    Search,
    Views,
    complaint,
)
from sbsr.pad.session import Session
from sbsr.pad.uploads import scratch_file
from sbsr.render.views import View
from sbsr.search import Index, UnknownId

FOR_GOOD = {"Cache-Control": "private, max-age=31536000, immutable"}
STATUSES = {UnknownId: 404, Gone: 404, StoreError: 503, DependencyError: 501, Error: 422}
BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class Webp(Response):
    media_type = "image/webp"


class Bytes(Response):
    media_type = "application/octet-stream"


async def _model_id(request: Request, id: Annotated[str, Query(description="A hit's id.")]) -> str:
    """The id read again without loss, since a file's name need not be Unicode."""
    try:
        return parse_qs(request.url.query, errors="surrogatepass").get("id", [id])[-1]
    except UnicodeDecodeError:
        return id


Id = Annotated[str, Depends(_model_id)]
Six = Annotated[str | None, Query(description="A direction and then an up vector, as six numbers.")]
Natural = Annotated[bool, Query(description="Take the nearest view that is upright and from above.")]


def create_app(
    index: Index,
    *,
    token: str | None = None,
    camera: OpenSensor | None = None,
    scanner: Scanner | None = None,
) -> FastAPI:
    """The page and its API as an ASGI app, to run or to mount in another.

    Without a `token` it answers only on loopback. `camera` opens the 3D board's sensor: pass `Kinect`.
    The page shows the progress of a `scanner`.
    """
    if token is not None and len(token) < 16:
        raise UsageError("the token is easy to guess; give one of 16 characters or more")
    library, content, duplicates = Library(index), Content(index), Duplicates(index)
    shared_camera = Camera(camera)
    # Separate pools, so that slow renderings and orderings never hold up a search, and the workers stay few.
    cores = usable_cores()
    searching, listing, rendering = map(ThreadPoolExecutor, (cores, cores + 1, min(cores, 4)))
    problems: dict[int | str, dict[str, Any]] = {"4XX": {"model": Problem}, "5XX": {"model": Problem}}
    # FastAPI's documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="sbsr",
        summary="Find 3D models from a sketch.",
        version=sbsr.__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        responses=problems,
    )
    app.add_middleware(Guard, token=token)
    for kind in (Error, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _explain)

    @app.get("/api/info", response_model=About)
    async def info() -> Response:
        """Describe the latest commit of the index."""
        await _run(searching, index.refresh)
        now = index.info()
        about = About(
            name=(scanner.folder if scanner else now.path).name,
            method=now.method,
            models=now.models,
            bytes=now.bytes,
            commit=now.commit,
            capabilities=sorted(now.capabilities),
            model_suffixes=sorted(MODEL_SUFFIXES),
            max_upload_bytes=MAX_UPLOAD_BYTES,
            camera=camera is not None,
            scan=scanner.state if scanner else None,
        )
        return Json(about)

    @app.post("/api/search", response_model=Answer)
    async def search(body: Search) -> Response:
        """Search with strokes, words or an indexed model."""
        return Json(await _run(searching, library.search, body))

    @app.post("/api/search/file", response_model=Answer, openapi_extra={"requestBody": {"content": BYTES}})
    async def search_file(
        request: Request,
        name: Annotated[str, Query(max_length=255)] = "upload",
        k: Count = 10,
        options: Annotated[str, Query(description="The text and filters of a search, as JSON.")] = "{}",
    ) -> Response:
        """Search with the picture, 3D sketch or mesh in the body. The suffix of `name` tells which."""
        checked = _parse_options(options)
        with scratch_file(name) as path:
            with path.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
            return Json(await _run(rendering, library.search_file, path, k, checked))

    @app.post("/api/models", response_model=Models)
    async def models(body: Browse) -> Response:
        """List a stretch of the library."""
        return Json(await _run(listing, library.browse, body))

    @app.post("/api/describe", response_model=Models)
    async def describe(body: Ids) -> Response:
        """Describe models by their ids, such as a hit's copies."""
        return Json(await _run(listing, library.describe, body.ids))

    @app.post("/api/folders", response_model=Folders)
    async def folders(body: Parent) -> Response:
        """List the folders inside one."""
        return Json(await _run(listing, library.folders, body.parent))

    @app.get("/api/duplicates", response_model=Groups)
    async def groups(start: Annotated[int, Query(ge=0)] = 0, count: Count = 20) -> Response:
        """List groups of duplicates, largest first. The first request starts the comparison."""
        return Json(await _run(listing, duplicates.groups, start, count))

    @app.get("/api/thumbnail", response_class=Webp)
    async def thumbnail(id: Id, v: str = "") -> Response:
        """A model's stored picture. With the version `v` that a hit gives, it may be cached for good."""
        return Webp(await _run(searching, content.thumbnail, id), headers=FOR_GOOD if v else None)

    @app.get("/api/picture", response_class=Webp)
    async def picture(id: Id, view: Six = None, natural: Natural = False, v: str = "") -> Response:
        """A model in a view, by default upright, or its thumbnail if it cannot be rendered."""
        if turned := await _run(rendering, content.picture, id, _parse_view(view), natural):
            return Webp(turned, headers=FOR_GOOD if v else None)
        return await thumbnail(id)

    @app.get("/api/views", response_model=Views)
    async def views(id: Id, view: Six = None, natural: Natural = False) -> Response:
        """Where to look at a model's mesh from."""
        return Json(await _run(listing, content.views, id, _parse_view(view), natural))

    @app.get("/api/mesh", response_class=Bytes)
    async def mesh(id: Id) -> Response:
        """A simplified model in the unit sphere: u32 n, u32 m, 3n f32 coordinates, 3m u32 corners."""
        return Bytes(await _run(rendering, content.mesh, id))

    @app.get("/api/file", response_class=Bytes)
    async def file(id: Id) -> Response:
        """The file that a model was read from."""
        path = await _run(listing, content.file, id)
        return FileResponse(path, media_type=Bytes.media_type, filename=plain_name(path.name))

    @app.get("/api/download", response_class=Bytes)
    async def download(id: Id) -> Response:
        """That file or, for a glTF file with separate buffers, a zip of them all."""
        paths = await _run(listing, content.files, id)
        if len(paths) == 1:
            return await file(id)
        folder = TemporaryDirectory(prefix="sbsr-", ignore_cleanup_errors=True)
        archive = Path(folder.name, "model.zip")
        await _run(listing, write_zip, archive, paths)
        name, tidy = plain_name(f"{paths[0].stem}.zip"), BackgroundTask(folder.cleanup)
        return FileResponse(archive, media_type=Bytes.media_type, filename=name, background=tidy)

    @app.websocket("/api/board")
    async def board(socket: WebSocket, relay: bool = False) -> None:
        await Session(socket, library, shared_camera, relay).run()

    app.mount("/", _Page(directory=Path(__file__).with_name("page"), html=True))
    return app


class _Page(StaticFiles):
    def file_response(self, *args: Any, **options: Any) -> Response:
        response = super().file_response(*args, **options)
        if str(args[0]).endswith(".js"):  # The Windows registry often calls it text/plain.
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


async def _run[T](pool: Executor, function: Callable[..., T], *args: object) -> T:
    return await asyncio.wrap_future(pool.submit(function, *args))


def _parse_options(text: str) -> Options:
    try:
        return Options.model_validate(json.loads(text))
    except ValidationError as error:
        raise UsageError(f"options: {complaint(error.errors())}") from error
    except (ValueError, RecursionError) as error:
        raise UsageError('the options are not JSON; give an object such as {"text": "motor"}') from error


def _parse_view(text: str | None) -> View | None:
    if text is None:
        return None
    try:
        x, y, z, *up = numbers = list(map(float, text.split(",")))
        if len(up) == 3 and all(abs(value) <= 1 for value in numbers):
            view = View((x, y, z), (up[0], up[1], up[2]))
            if np.linalg.norm(np.cross(view.direction, view.up)) > 0.01:
                return view
    except ValueError:
        pass
    raise UsageError("the view is not a direction and an up vector; give two unit vectors as six numbers")


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return Json({"detail": complaint(error.errors())}, 422)
    status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 400)
    return Json({"detail": str(error)}, status)
