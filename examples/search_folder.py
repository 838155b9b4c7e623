"""Keep an index of a folder up to date, and search it: search_folder.py MODELS SKETCH INDEX"""

import sys
from pathlib import Path

import sbsr

models, sketch, location = map(Path, sys.argv[1:])
with sbsr.Index.open(location) if location.exists() else sbsr.Index.create(location) as index:
    for failure in index.sync(models, progress=True).failures:
        print(failure, file=sys.stderr)
    for hit in index.search(sketch, k=3):
        print(f"{hit.score:.2f} {hit.id}")
