"""Index an application's own meshes under its own ids, and search with the strokes of its canvas."""

import tempfile

import numpy as np
import trimesh

import sbsr

catalogue = {
    "crate": trimesh.creation.box((1, 1, 1)),
    "ball": trimesh.creation.icosphere(),
    "cone": trimesh.creation.cone(radius=1, height=2.5),
}
angles = np.linspace(0, 2 * np.pi, 40)
circle = np.column_stack([np.cos(angles), np.sin(angles)])

with tempfile.TemporaryDirectory() as folder, sbsr.Index.create(folder) as index:
    for name, mesh in catalogue.items():
        index.add(mesh, id=name)
    (hit,) = index.search(sbsr.Sketch.from_strokes([circle]), k=1)
    print(f"a circle finds the {hit.id}")
    (hit,) = index.search(trimesh.creation.box((3, 3, 4)), k=1)
    print(f"a box finds the {hit.id}")
