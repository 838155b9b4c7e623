"""`.curves` files, and the mesh formats when they hold only points and lines: OBJ, OFF and PLY."""

import re
from collections.abc import Sequence

import numpy as np

from sbsr.errors import SketchError
from sbsr.inputs.air.polylines import Drawing, Points, chain
from sbsr.inputs.ply_header import parse_header
from sbsr.inputs.tables.rows import Row, is_number, read_numbers, split_rows

_IS_A_MESH = "it has faces, so it is a mesh; open it as a model"
_CUT_SHORT = "it is cut short; save or copy it again"


def read_curves(rows: list[Row]) -> Drawing:
    """For each stroke a line `v N`, then N lines `x y z`."""
    heads: list[Row] = []
    bodies: list[list[Row]] = []
    for row in rows:
        if row.cells[0][:2] in ("v", "v ", "v\t"):
            heads.append(Row(row.line, " ".join(row.cells).split()))
            bodies.append([])
        elif bodies and (row.cells[0][-1:].isdigit() or any(map(is_number, row.cells))):
            bodies[-1].append(row)
    for head, promised, body in zip(heads, read_numbers(heads, [1])[:, 0], bodies, strict=True):
        if promised != len(body):
            raise SketchError(
                f"line {head.line} announces {promised:g} points, but {len(body)} follow; correct the count"
            )
    points = read_numbers([row for body in bodies for row in body], range(3))
    return np.split(points, np.cumsum([len(body) for body in bodies])[:-1])


def read_obj(rows: list[Row]) -> Drawing:
    """`l` statements are strokes. Lone segments, which is how Blender writes a curve, are joined up."""
    vertices: list[Row] = []
    lines: list[list[int]] = []
    for row in rows:
        keyword, *values = " ".join(row.cells).partition("#")[0].split() or [""]
        if keyword == "v":
            vertices.append(Row(row.line, values))
        elif keyword == "f":
            raise SketchError(_IS_A_MESH)
        elif keyword == "l":
            try:
                numbers = [int(value.partition("/")[0]) for value in values]
            except ValueError:
                raise SketchError(f"line {row.line} must list vertex numbers; correct it") from None
            lines.append([number + len(vertices) if number < 0 else number - 1 for number in numbers])
    return _connect(read_numbers(vertices, range(3)), lines)


def read_off(text: str) -> Drawing:
    """The text that follows the keyword `OFF`: three counts, then the vertices."""
    rows = [row for row in split_rows(text) if any(map(is_number, " ".join(row.cells).split()))]
    if not rows:
        raise SketchError(_CUT_SHORT)
    count, faces = read_numbers([Row(rows[0].line, " ".join(rows[0].cells).split())], [0, 1])[0]
    if faces:
        raise SketchError(_IS_A_MESH)
    if not 0 <= count < len(rows):
        raise SketchError(_CUT_SHORT)
    return read_numbers(rows[1 : int(count) + 1], range(3))


def read_ply(data: bytes) -> Drawing:
    """Vertices, joined into strokes if there is an `edge` element."""
    try:
        columns = _ply_columns(data)
        points = np.stack([columns["vertex"][axis] for axis in "xyz"], axis=1)
        ends = list(columns.get("edge", {}).values())[:2]
        edges = [(int(a), int(b)) for a, b in zip(*ends, strict=True)]
    except (KeyError, ValueError, IndexError, OverflowError) as error:
        raise SketchError("it is not a whole PLY file with x, y and z; export it again") from error
    return _connect(points, edges)


def _ply_columns(data: bytes) -> dict[str, dict[str, Points]]:
    header, body = re.split(rb"end_header[ \t]*(?:\r\n|\n|\r)", data, maxsplit=1)
    is_binary, elements = parse_header(header.decode("latin-1"))
    if any(element.is_surface for element in elements):
        raise SketchError(_IS_A_MESH)
    rows = [] if is_binary else split_rows("\n" * (len(header.splitlines()) + 1) + body.decode("latin-1"))
    columns = {}
    for element in elements:
        if any(item.length_type for item in element.properties):
            raise SketchError(f"its {element.name} element holds lists; export only points and edges")
        names = [item.name for item in element.properties]
        if is_binary:
            layout = [(item.name, item.type) for item in element.properties]
            records = np.frombuffer(body, layout, element.count)
            values, body = [records[name].astype(np.float64) for name in names], body[records.nbytes :]
        elif len(rows) < element.count:
            raise SketchError(_CUT_SHORT)
        else:
            values, rows = (
                list(read_numbers(rows[: element.count], range(len(names))).T),
                rows[element.count :],
            )
        columns[element.name] = dict(zip(names, values, strict=True))
    return columns


def _connect(points: Points, lines: Sequence[Sequence[int]]) -> Drawing:
    if not lines:
        return points
    if not all(0 <= number < len(points) for line in lines for number in line):
        raise SketchError(f"a line names a vertex that is not among its {len(points)}; export it again")
    paths = [list(line) for line in lines if len(line) != 2] + chain(line for line in lines if len(line) == 2)
    return [points[path] for path in paths]
