import numpy as np
import pytest

from sbsr.errors import SketchError
from sbsr.inputs.air import Sketch3D, holds_sketch, is_point_table
from sbsr.inputs.air.files import read_recording

RNG = np.random.default_rng(0)
ANGLES = np.linspace(0, 12, 120)
HELIX = np.column_stack([np.cos(ANGLES), ANGLES / 6, np.sin(ANGLES)])


def table(*columns, header="", separator=",", form="%.6g"):
    rows = np.column_stack(columns)
    return header + "".join(separator.join(form % value for value in row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('x,y,z\n10,20,980\n40,25,"1,020"\n70,60,"1,060"\n', 3),
        ("x,y,z\n10,20,980\n40,25,1,020\n70,60,1,060\n", 3),
        ("x,y,z\n1,010,20,980\n1,040,25,920\n", 2),
        ("10,20,980\n40,25,1,020.5\n", 2),
        ("10\t20\t980\n-12,345\t25\t7\n", 2),
        ("10;20;980\n40;25;1.020\n", 2),
        ("0,5;20;98\n40;25;1.125\n", 2),
        ('t,x,y,z\n980,0.5,1,2\n"1,020",1.5,3,4\n', 3),
    ],
)
def test_thousands_separators_are_refused_with_their_line(content, line):
    with pytest.raises(SketchError, match=f"line {line} .*thousands"):
        Sketch3D.from_bytes(content.encode())


@pytest.mark.parametrize(
    ("content", "last"),
    [
        ("0,5;2;3\n1,125;5;6\n", [1.125, 5, 6]),
        ("1,000;2,000;3,000\n1,020;5,000;6,500\n", [1.02, 5, 6.5]),
        ("1,2,3\n1.125,5,6\n", [1.125, 5, 6]),
        ("120.500,30.250,0\n125.000,40.100,0\n", [125, 40.1, 0]),
        ("1,2,300,\n4,5,600\n", [4, 5, 600]),
    ],
)
def test_three_decimals_are_read_where_the_other_cells_settle_it(content, last):
    assert Sketch3D.from_bytes(content.encode()).points[-1].tolist() == last


def test_a_scan_that_is_sorted_by_x_keeps_its_first_column():
    points = HELIX[HELIX[:, 0].argsort()]
    cloud = Sketch3D.from_bytes(table(points, RNG.integers(256, size=(120, 3))).encode())
    np.testing.assert_allclose(cloud.points, points, atol=1e-5)


POINT_TABLES = {
    "named.csv": "x,y,z\n0,0,0\n4,1,0\n8,1,1\n",
    "bad cell.csv": "x,y,z\n0,0,0\n4,n/a,0\n8,1,1\n",
    "strokes.tsv": "stroke\tX\tY\tZ\tbrush\n" + "".join(f"s{i}\t{i}\t1\t{-i}\tink\n" for i in range(9)),
    "bare.csv": table(HELIX),
    "millimetres.csv": table(HELIX * 400 + 900, form="%d"),
    "timed.csv": table(np.arange(120), HELIX),
    "titled.csv": table(HELIX, header="My lamp;;\n", separator=";").replace(".", ","),
    "numbered columns.csv": table(HELIX, header="V1,V2,V3\n"),
    "shuffled.csv": table(RNG.permutation(HELIX)),
    "plain.xyz": "1 2 3\n4 5 6\n",
    "kinect.csv": table(np.arange(5) * 333_333, np.tile([0.1, 0.2, 2, 2], (5, 25))),
}
OTHER_TABLES = {
    "empty.csv": "",
    "words.csv": "a,b\nchair,table\n",
    "prices.csv": "item,price,stock,weight\nbolt,0.10,500,2\nnut,0.05,800,1\nrod,4.50,20,130\n",
    "numbers with a header.csv": table(np.arange(120), HELIX + 2, header="sku,net,gross,tax\n"),
    "bare prices.csv": table(
        1001 + np.arange(30), RNG.uniform(1, 90, 30).round(2), RNG.integers(50, size=30)
    ),
    "tiers.csv": table(RNG.uniform(1, 90, (30, 3)).round(2)),
    "named without a header.csv": "bolt,0.1,5,2\nnut,0.05,8,1\nrod,4.5,2,13\n",
    "sizes.csv": "part,x,y,z\nlid,40,40,3\nbox,40,40,25\nhinge,8,20,4\n",
    "accelerometer.csv": table(ANGLES, HELIX, header="time,acc_x,acc_y,acc_z\n"),
    "placement.csv": "Ref,PosX,PosY,Rot\nR1,1.5,2.5,90\nR2,3.5,2.5,0\n",
    "features.csv": table(RNG.normal(size=(40, 120))),
    "water.xyz": "3\nwater\nO 0 0 0.117\nH 0 0.757 -0.469\nH 0 -0.757 -0.469\n",
}


@pytest.mark.parametrize("name", POINT_TABLES | OTHER_TABLES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_points_are_told_from_other_tables(tmp_path, name, encoding):
    (tmp_path / name).write_text((POINT_TABLES | OTHER_TABLES)[name], encoding)
    assert is_point_table(tmp_path / name) is (name in POINT_TABLES)
    assert holds_sketch(tmp_path / name)  # Any of them is read, and explained, if it is given by name.


def test_a_table_that_cannot_be_opened_is_left_to_its_reader(tmp_path):
    assert is_point_table(tmp_path / "gone.csv") and holds_sketch(tmp_path / "gone.csv")


def test_prose_is_no_recording(tmp_path):
    (tmp_path / "notes.csv").write_text("Dear diary")
    with pytest.raises(SketchError, match="no Kinect recording"):
        read_recording(tmp_path / "notes.csv")


def test_real_tables(data):
    assert all(map(is_point_table, data.glob("air/kinect-v2/*.csv")))
    assert not any(map(is_point_table, data.glob("wild/*/*.tsv")))
