"""How well `Hit.confidence` tells that a query's class is in the collection, and how well embeddings rank.

    SBSR_DATA=... python -m bench.confidence INDEX [--route R] [--every N] [--fit]

INDEX holds the SHREC'13 models. Each query is asked twice, with its class and without. Figures are for
every other class, which `--fit` does not see. That prints, from the other classes and the training
sketches, a logistic fit to the present log-odds. A `Calibration` is right at scale 1 and shift 0.
"""

import argparse
import os
from pathlib import Path

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from sbsr import Index, Model
from sbsr.evaluation import read_classes, score
from sbsr.evaluation.classes import model_key
from training.semantic import spelt


def queries(index, data, classes, names, part):
    """By kind, a list of (class, arguments of a search)."""
    sketches = [
        (n, {"query": f}) for n in names for f in sorted(data.glob(f"sketches/{part}/{n}/*.png"))[:10]
    ]
    examples = [(name, {"query": model}) for model, name in zip(index, classes, strict=True) if name in names]
    kinds = {
        "sketch": sketches,
        "text": [(name, {"text": spelt(name)}) for name in names],
        "example": examples[::2],
    }
    return {kind: cases for kind, cases in kinds.items() if kind in index.info().capabilities}


def confidences(index, classes, cases, route):
    """Of the first hit: a row with the class, and a row without."""
    ids, found = np.array([model.id for model in index]), []
    for name, case in cases:
        own = [case["query"].id] if isinstance(case.get("query"), Model) else []
        excluded = own, ids[classes == name].tolist()
        found.append([index.search(k=1, exclude=out, route=route, **case)[0].confidence for out in excluded])
    return np.transpose(found)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("index", type=Index.open)
    parser.add_argument("--route")
    parser.add_argument("--every", type=int, default=1, help="take every Nth sketch")
    parser.add_argument("--fit", action="store_true")
    options, data = parser.parse_args(), Path(os.environ["SBSR_DATA"])
    index, listed = options.index, read_classes(data / "psb/shrec13.cla")
    classes = np.array([listed[model_key(model.path.stem)] for model in index])
    names = sorted(set(classes))[1 - options.fit :: 2]
    for kind, cases in queries(index, data, classes, names, "train" if options.fit else "validation").items():
        cases = cases[:: options.every if kind == "sketch" else 1]
        found = confidences(index, classes, cases, options.route)
        present = np.repeat([1, 0], len(cases))
        close = " and ".join(f"{share:.2f}" for share in (found >= 0.5).mean(axis=1))
        auc = roc_auc_score(present, found.ravel())
        print(f"{kind}, {len(cases)}: AUC {auc:.3f}; called close, with and without the class: {close}")
        if options.fit:
            fit = LogisticRegression(alpha=1e-3).fit(
                logit(found.clip(1e-6, 1 - 1e-6)).reshape(-1, 1), present
            )
            print(f"  scale {fit.coef_.item():.2f}, shift {fit.intercept_.item():.2f}")
    if "embedding" in index.info().capabilities and not options.fit:
        rows = index.embeddings()
        for kind, cases in queries(index, data, classes, sorted(set(classes)), "validation").items():
            cases = cases[:: options.every if kind == "sketch" else 1]
            order = np.argsort(
                [-rows @ index.embed(route=options.route, **case) for _, case in cases], axis=1
            )
            scores = score((classes[order] == [[name] for name, _ in cases])[:, kind == "example" :])
            print(f"{kind}, by the cosine of embeddings: NN {scores.nn:.3f}, FT {scores.ft:.3f}")


if __name__ == "__main__":
    main()
