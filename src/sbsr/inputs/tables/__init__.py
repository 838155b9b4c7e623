"""Tables of numbers in text files, as programs and people save them: their rows and their columns."""

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".xyz"})
