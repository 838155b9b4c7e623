"""The toy method ranks boxes by the difference of their lengths, so every ranking here is known."""

import json
import os

import numpy as np
import pytest

import sbsr
from sbsr.cli import main
from sbsr.errors import UsageError
from sbsr.evaluation import evaluate, evaluate_pairs
from tests import toy

LENGTHS = {f"{'ab'[number % 2]}/m{number}.off": 10 * number for number in range(1, 13)}
QUERIES = {"a/test/x.curves": 21, "b/test/y, new.curves": 31, "b/train/z.curves": 11}
# x: m2 m3 m1 m4 ...   y: m3 m4 m2 m5 m1 m6 ...   z: m1 m2 ... m12
PAIRS = [
    ("a/test/x.curves", "a/m2.off"),
    ("b/test/y, new.curves", "a/m6.off"),
    ("b/train/z.curves", "a/m12.off"),
]
RANKS = [1, 6, 12]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        toy.register(patch)
        site = tmp_path_factory.mktemp("site")
        for name, length in QUERIES.items():
            (path := site / "queries" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"v 2\n0 0 0\n{length} 1 1\n")
        with sbsr.Index.create(site / "index", "toy") as index:
            index.add(toy.write_boxes(site / "models", LENGTHS))
        yield site


@pytest.fixture(scope="module")
def index(site):
    return sbsr.Index.open(site / "index")


def scored(site, index, text, encoding="utf-8", **options):
    (site / "queries/pairs.csv").write_bytes(text.encode(encoding))
    return evaluate_pairs(index, site / "queries/pairs.csv", **options)


def lines(form, change=lambda name: name):
    return "".join(form.format(change(query), change(model), n) for n, (query, model) in enumerate(PAIRS, 1))


def test_the_measures(site, index):
    result = scored(site, index, lines("{}\t{}\n"))
    assert [each.rank for each in result.results] == RANKS
    assert (result.queries, result.models, result.failures, result.matrix) == (3, 12, (), None)
    assert (result.top1, result.top5, result.top10) == pytest.approx((1 / 3, 1 / 3, 2 / 3))
    assert result.mrr == pytest.approx((1 + 1 / 6 + 1 / 12) / 3)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("query,model\r\n" + lines('"{}",{}\r\n'), "utf-8-sig"),
        ("Our pairs;;\n;;\nNo.;Sketch;Wanted\n" + lines("{2}; {0} ;{1}\n") + "\nChecked twice\n", "utf-8"),
        (lines("{2}\t{0}\t{1}\tfine\r\n"), "utf-16"),
        ("# made in 2027\nmodel|query\n" + lines("{1}|{0}\n"), "utf-8"),
        (lines("{1};{0}\n"), "utf-8"),
        (lines('"{}" ../models/{}\n'), "utf-8"),
        (lines("{};{}\n", lambda name: name.replace("/", "\\")), "utf-8"),
        (lines("{};{}\n", lambda name: name.removeprefix("a/m").removesuffix(".off")), "utf-8"),
    ],
)
def test_tables_as_people_save_them(site, index, text, encoding):
    result = scored(site, index, text, encoding)
    assert ([each.rank for each in result.results], result.failures) == (RANKS, ())


def test_queries_by_their_stems_under_folders(site, index):
    result = scored(site, index, "x,m2\nz,m12\nz,m3\n", queries=[site / "queries/a", site / "queries/b"])
    assert [(each.wanted, each.rank) for each in result.results] == [
        (("a/m2.off",), 1),
        (("a/m12.off", "b/m3.off"), 3),
    ]


def test_a_model_as_a_query_is_left_out_unless_it_is_wanted(site, index):
    result = scored(site, index, "b/m1.off,a/m2.off\na/m4.off,a/m4.off\n", matrix=True)
    assert [each.rank for each in result.results] == [1, 1]
    assert np.argwhere(np.isinf(result.matrix.values)).tolist() == [
        [0, result.matrix.columns.index("b/m1.off")]
    ]


def test_pairs_that_go_wrong_are_named_by_their_lines(site, index):
    result = scored(site, index, "gone.png,lost.off\na/test/x.curves,m2\nb/train/z.curves,m99\nx,y\n")
    assert result.queries == 1
    assert [failure.split(", ")[1][:26] for failure in result.failures] == [
        "line 1: there is no query ",
        "line 3: no indexed model i",
        "line 4: there is no query ",
    ]
    for text, cause in [("", "no row names"), ("a/test/x.curves\n", "no pair can be scored.*line 1")]:
        with pytest.raises(UsageError, match=cause):
            scored(site, index, text)
    with pytest.raises(UsageError, match=r"gone\.csv: No such file"):
        evaluate_pairs(index, site / "gone.csv")


def test_a_name_that_fits_two_models_is_refused(site, tmp_path):
    index = sbsr.Index.create(tmp_path / "index", "toy")
    index.add(toy.write_boxes(tmp_path / "models", {"old/lid.off": 1, "new/lid.off": 2}))
    with pytest.raises(UsageError, match=r"line 1: 'lid' fits both new/lid\.off and old/lid\.off"):
        scored(site, index, "a/test/x.curves,lid\n")


def test_several_folders_and_the_matrix(site, index):
    (site / "queries/a/test/labels.csv").write_text("file,class\nx,a\n")
    folders = [site / "queries/b/test", site / "queries/a/test", site / "queries/a"]
    result = evaluate(index, folders, matrix=True)
    assert [(each.label, each.ranks[:3]) for each in result.results] == [("a", (1, 4, 6)), ("b", (1, 4, 5))]
    assert (result.matrix.rows, result.failures) == (tuple(each.query for each in result.results), ())
    assert result.matrix.columns == tuple(sorted(LENGTHS))
    scores = {hit.id: hit.score for hit in index.search(site / "queries/a/test/x.curves", k=12)}
    assert result.matrix.values[0].tolist() == [scores[id] for id in result.matrix.columns]


def test_the_route_reaches_the_search(site, index):
    with pytest.raises(UsageError, match="route"):
        evaluate(index, site / "queries/a", route="full")


def test_the_command(site, index, capsys, tmp_path):
    scored(site, index, lines("{}\t{}\n"))
    command = ["eval", str(site / "index"), "--pairs", str(site / "queries/pairs.csv")]
    assert main(command) == 0
    assert capsys.readouterr().out.split()[-4:] == ["0.333", "0.333", "0.667", "0.417"]
    assert main([*command, "--json", "--scores", str(tmp_path / "scores.npy")]) == 0
    result, values = json.loads(capsys.readouterr().out), np.load(tmp_path / "scores.npy")
    assert [each["rank"] for each in result["results"]] == RANKS
    assert [result["matrix"]["columns"][best] for best in values.argmax(axis=1)] == [
        "a/m2.off",
        "b/m3.off",
        "b/m1.off",
    ]
    assert main([*command[:2], "--json", *map(str, site.glob("queries/*/test"))]) == 0
    assert [each["ranks"][0] for each in json.loads(capsys.readouterr().out)["results"]] == [1, 1]


@pytest.mark.parametrize("options", [[], ["--pairs", "p", "--per-class"], ["q", "--scores", "model.stl"]])
def test_options_that_make_no_sense(options, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["eval", "index", *options])
    assert capsys.readouterr().err.count("\n") == 1


def test_a_plot_of_an_index_whose_name_is_not_utf_8(site, tmp_path):
    try:
        (link := tmp_path / os.fsdecode(b"caf\xe9")).symlink_to(site / "index")
    except OSError, UnicodeError:
        pytest.skip("this file system takes only Unicode names")
    assert main(["eval", str(link), str(site / "queries/a"), "--plot", str(tmp_path / "pr.svg")]) == 0
    assert "caf" in (tmp_path / "pr.svg").read_text()
