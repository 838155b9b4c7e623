"""The index on disk: immutable segments and one manifest. It knows arrays and commits, not sketches."""
