"""The bodies of the API's requests and answers."""

import json
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat
from starlette.responses import JSONResponse

from sbsr.render.views import View
from sbsr.search.queries import Route

MAX_HITS = 500
Count = Annotated[int, Field(ge=1, le=MAX_HITS, description="How many hits to return.")]
Point2 = tuple[FiniteFloat, FiniteFloat]
Point3 = tuple[FiniteFloat, FiniteFloat, FiniteFloat]


class Search(BaseModel):
    """Give one of `strokes`, `strokes3d` and `like`, or `text`, or one of them and `text`."""

    model_config = ConfigDict(extra="forbid")

    strokes: list[list[Point2]] | None = Field(None, description="A drawing in any unit, with y down.")
    strokes3d: list[list[Point3]] | None = Field(None, description="A drawing in space, with y up.")
    like: str | None = Field(None, description="The id of an indexed model, which is left out of the hits.")
    text: str | None = Field(None, max_length=1000, description="For a semantic index: the kind of thing.")
    route: Route | None = Field(None, description="By default, the best installed.")
    k: Count = 10


class Result(BaseModel):
    """A hit. Its addresses are relative to the page."""

    id: str
    name: str
    path: str | None
    member: str | None
    score: float
    view: View | None
    route: str | None = Field(description="On a semantic index, which way answered.")
    thumbnail: str = Field(description="The stored picture, which costs nothing.")
    picture: str = Field(description="A picture in the view that matched, rendered on request.")
    mesh: str | None
    file: str | None


class Answer(BaseModel):
    hits: list[Result]
    more: bool = Field(description="Whether a larger `k` would find more.")
    query: str | None = Field(None, description="For an upload, a data URL of what was read from it.")


class About(BaseModel):
    name: str
    method: str
    models: int
    bytes: int
    max_upload_bytes: int
    camera: bool = Field(description="Whether the 3D board has a tracking camera.")


class Problem(BaseModel):
    detail: str = Field(description="One line: the cause and the cure.")


def encode(value: Any) -> str:
    """JSON in ASCII. Unlike UTF-8, its escapes can carry a file name whose bytes are not Unicode."""
    return json.dumps(value, default=BaseModel.model_dump, separators=(",", ":"))


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return encode(content).encode()


def complaint(errors: Sequence[Any]) -> str:
    """The first of pydantic's errors, without the input that caused it."""
    return f"{'.'.join(map(str, errors[0]['loc']))}: {errors[0]['msg']}"
