"""Users' SQL expressions over a table of games. They are data: they work row by row, and reach no file and no code.

`parser` reads the text, and `operators` and `words` check it as they build the `tree`. `evaluation` works the tree out
for a frame, with exact `arithmetic`, and `limits` finds how large it could be. `tables` knows the columns.
"""

from simcards.query.evaluation import Expression, parse_condition, parse_grouping, parse_number
from simcards.query.tables import frame_columns, setup_columns
from simcards.query.tree import ColumnType, Kind

__all__ = [
    "ColumnType",
    "Expression",
    "Kind",
    "frame_columns",
    "parse_condition",
    "parse_grouping",
    "parse_number",
    "setup_columns",
]
