"""Users' SQL expressions over a table of games. They are data: they work row by row, and reach no file and no code.

`tokens` and `parser` read the text, and `operators`, `functions`, `held` and `words` check it as they build the
`tree`. `evaluation` works the tree out for a frame, with exact `arithmetic`, and `limits` finds how large it could be.
"""

from simcards.query.expression import Expression, parse_condition, parse_expression, parse_grouping, parse_number
from simcards.query.tables import frame_columns, setup_columns
from simcards.query.tree import ColumnType, Kind

__all__ = [
    "ColumnType",
    "Expression",
    "Kind",
    "frame_columns",
    "parse_condition",
    "parse_expression",
    "parse_grouping",
    "parse_number",
    "setup_columns",
]
