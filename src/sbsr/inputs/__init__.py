"""Files and arrays from users, turned into meshes and sketches."""
