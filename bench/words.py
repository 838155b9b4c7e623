"""Searching by words: how often they find the right model, and how long they take.

    SBSR_DATA=... python -m bench.words [--named INDEX...] [--unnamed INDEX...] [--models 100000]

--named takes indexes of files with real names, and --unnamed indexes of the SHREC'13 models.
--models times a synthetic library of that size, whose signatures are those of the first unnamed index.
"""

import argparse
import os
import random
import re
import string
import tempfile
import time
from pathlib import Path

import numpy as np

from sbsr import Index, Sketch
from sbsr.evaluation import read_classes, score
from sbsr.evaluation.classes import model_key
from sbsr.methods import build_method
from sbsr.store.records import Record, Stamp
from sbsr.store.snapshot import latest
from sbsr.store.writer import writing
from training.semantic import spelt, word_list


def words_of(path):
    """As a person would type them. This is deliberately not the product's own splitting."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", path.stem).lower().split()


def mistyped(words, generator):
    words = generator.sample(words, len(words))
    if long := [place for place, word in enumerate(words) if len(word) >= 4]:
        place = generator.choice(long)
        word, letter = words[place], generator.choice(string.ascii_lowercase)
        at = generator.randrange(len(word) - 1)
        head, first, second, tail = word[:at], word[at], word[at + 1], word[at + 2 :]
        words[place] = (
            head + generator.choice([second, second + first, letter + second, first + letter + second]) + tail
        )
    return words


def own_words(index):
    """Files that have the same words cannot be told apart, so any of them counts."""
    generator, first, top_five = random.Random(0), [], []
    for model in (model for model in index if model.member is None):
        words = words_of(model.path)
        first.append(words_of(index.search(text=" ".join(words), k=1)[0].path) == words)
        hits = index.search(text=" ".join(mistyped(words, generator)), k=5)
        top_five.append(any(hit.path == model.path for hit in hits))
    print(f"{len(first)} files: first {np.mean(first):.3f}; with a typo, top five {np.mean(top_five):.3f}")


def class_names(index, data):
    listed = read_classes(data / "psb/shrec13.cla")
    names = sorted(set(listed.values()))
    ranked = [
        [listed[model_key(hit.path.stem)] for hit in index.search(None, len(index), text=spelt(n))]
        for n in names
    ]
    scores = score(np.array(ranked) == np.array(names)[:, None])
    print(f"{index.info().method}, {len(names)} class names: NN {scores.nn:.3f}, FT {scores.ft:.3f}")


def synthetic_library(real, path, models):
    """Names of two to four words, a third of them rare, in folders of 20."""
    generator, snapshot = random.Random(0), latest(real, build_method)
    entries = snapshot.segments[0].entries(range(snapshot.segments[0].records.rows))
    common = word_list()
    rare = [
        "".join(generator.choices(string.ascii_lowercase, k=generator.randint(4, 9)))
        for _ in range(models // 4)
    ]
    Index.create(path, snapshot.method)
    with writing(path, build_method) as writer:
        for number in range(models):
            words = [
                generator.choice(generator.choice([common, common, rare]))
                for _ in range(generator.randint(2, 4))
            ]
            folder = f"{common[number // 2000 % len(common)]}/{rare[number // 20]}"
            id = f"{folder}/{'_'.join(words)}_v{number % 9}.stl"
            facts = {"size": np.array([generator.uniform(1, 200) for _ in range(3)])}
            stamp = Stamp(number, number, "0" * 32, "/")
            writer.put(
                Record(id, f"/library/{id}", None, stamp, 3, columns=facts), entries[number % len(entries)]
            )
            if writer.staged == snapshot.method.segment_rows:
                writer.commit()


def speed(path, data):
    def milliseconds(function, *args, **options):
        start = time.process_time()
        function(*args, **options)
        return 1e3 * (time.process_time() - start)

    index, generator = Index.open(path), random.Random(1)
    sketch = Sketch.from_file(next(data.glob("sketches/validation/chair/*.png")))
    print(f"{len(index):,} models; the first words: {milliseconds(index.search, text='a'):.0f} ms")
    texts = [" ".join(mistyped(words_of(model.path), generator)) for model in index.models(order="size")[:50]]
    for title, cases in {
        "a drawing": [{"query": sketch}] * 50,
        "a kind": [{"text": word} for word in ("chair", "dog", "table", "car", "lamp")] * 10,
        "a name, shuffled with a typo": [{"text": text} for text in texts],
        "a drawing, words and a size": [{"query": sketch, "text": text, "size": (30, 150)} for text in texts],
    }.items():
        print(f"{title}: {np.median([milliseconds(index.search, **case) for case in cases]):.1f} ms")
    for order in ("name", "date", "likeness"):
        print(f"the first listing by {order}: {milliseconds(index.models, order=order):.0f} ms")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--named", nargs="+", default=[], type=Path)
    parser.add_argument("--unnamed", nargs="+", default=[], type=Path)
    parser.add_argument("--models", type=int)
    parser.add_argument("--keep", type=Path, help="where the synthetic library is kept, and reused")
    options, data = parser.parse_args(), Path(os.environ["SBSR_DATA"])
    for path in options.named:
        own_words(Index.open(path))
    for path in options.unnamed:
        class_names(Index.open(path), data)
    if options.models:
        with tempfile.TemporaryDirectory() as scratch:
            path = options.keep or Path(scratch, "index")
            if not path.exists():
                synthetic_library(options.unnamed[0], path, options.models)
            speed(path, data)


if __name__ == "__main__":
    main()
