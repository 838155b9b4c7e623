"""The bodies of the API's requests and answers."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat
from starlette.responses import JSONResponse

from sbsr.render.views import View
from sbsr.search.queries import Route

MAX_HITS = 500
Count = Annotated[int, Field(ge=1, le=MAX_HITS, description="How many to return.")]
Point2 = tuple[FiniteFloat, FiniteFloat]
Point3 = tuple[FiniteFloat, FiniteFloat, FiniteFloat]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Filters(Body):
    size: tuple[FiniteFloat | None, FiniteFloat | None] | None = Field(
        default=None, description="The least and the most for the longest side, in mm."
    )
    fits: Point3 | None = Field(default=None, description="A box that a model must fit, in mm.")
    tags: list[str] | None = Field(default=None, max_length=100)
    folder: list[str] | None = Field(default=None, max_length=100, description="As api/folders names them.")
    group: bool = Field(default=False, description="Whether to fold copies into one model.")


class Options(Filters):
    text: str | None = Field(
        default=None, max_length=1000, description="Words of a name or tag, or a kind of thing."
    )
    route: Route | None = Field(default=None, description="By default, the best installed.")


class Search(Options):
    """Give one of `strokes`, `strokes3d` and `like`, or `text`, or one of them and `text`."""

    strokes: list[list[Point2]] | None = Field(
        default=None, description="A drawing in any unit, with y down."
    )
    strokes3d: list[list[Point3]] | None = Field(default=None, description="A drawing in space, with y up.")
    like: str | None = Field(
        default=None, description="The id of an indexed model, which is left out of the hits."
    )
    k: Count = 10


class Browse(Filters):
    order: Literal["name", "size", "date", "likeness"] = "name"
    start: int = Field(default=0, ge=0, description="How many to pass over.")
    count: Count = 100


class Ids(Body):
    ids: list[str] = Field(max_length=MAX_HITS)


class Parent(Body):
    parent: str = Field(default="", description="A folder's path. By default, the top of the library.")


class Entry(BaseModel):
    """A model. Its addresses are relative to the page."""

    id: str
    name: str = Field(description="Its file's name.")
    title: str = Field(description="That name as words, without its suffix.")
    format: str
    folder: str
    where: str = Field(description="Enough of its folder to tell it from the answer's others of that name.")
    path: str | None
    member: str | None
    size: Point3 | None
    unit: str | None
    triangles: int | None
    tags: list[str]
    missing: bool = Field(description="Whether its file is not there now.")
    copies: list[str] = Field(description="With `group`, the ids of the other models that it stands for.")
    thumbnail: str = Field(description="The stored picture, which costs nothing.")
    picture: str = Field(description="A picture rendered on request: for a hit, towards the matched view.")
    views: str
    mesh: str | None
    file: str | None
    download: str | None


class Result(Entry):
    """A hit."""

    score: float
    confidence: float | None = Field(description="From 0 to 1. Below 0.5, it is not close.")
    view: View | None = Field(description="The view that matched.")
    route: str | None = Field(description="On a semantic index, which way answered.")


class Views(BaseModel):
    picture: View = Field(description="The view that api/picture shows for the same parameters.")
    upright: View = Field(description="From three quarters and above, with the model standing.")


class Answer(BaseModel):
    hits: list[Result]
    more: bool = Field(description="Whether a larger `k` would find more.")
    query: str | None = Field(default=None, description="For an upload, a data URL of what was read from it.")


class Models(BaseModel):
    models: list[Entry]
    total: int


class Folder(BaseModel):
    path: str
    models: int = Field(description="At any depth.")


class Folders(BaseModel):
    folders: list[Folder]


class Member(Entry):
    kind: str | None = Field(description="Against the group's first: same, scaled, mirrored or revised.")
    scale: float = Field(description="Its size over the first's.")


class Group(BaseModel):
    models: list[Member] = Field(description="The first, then up to 60 others, the rarest kinds first.")
    kinds: dict[str, int] = Field(description="How many of each kind there are, besides the first.")


class Progress(BaseModel):
    done: int = 0
    total: int = Field(default=0, description="0 until it is known.")


class Groups(BaseModel):
    groups: list[Group]
    total: int
    more: bool
    progress: Progress | None = Field(description="While the latest commit is being compared. Ask again.")


class Scan(BaseModel):
    """The state of the folder that the server follows."""

    progress: Progress | None = Field(default=Progress(), description="While files are being read.")
    unread: int = Field(default=0, description="How many files the last scan could not read.")
    examples: list[str] = Field(default=[], description="The first of those, each with its cause.")
    problem: str | None = Field(default=None, description="Why the last scan failed as a whole.")


class About(BaseModel):
    name: str
    method: str
    models: int
    bytes: int
    commit: str = Field(description="It changes whenever the index does.")
    capabilities: list[str] = Field(description="Of sketch, sketch3d, example, photo and text.")
    model_suffixes: list[str]
    max_upload_bytes: int
    camera: bool = Field(description="Whether the 3D board has a tracking camera.")
    scan: Scan | None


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
