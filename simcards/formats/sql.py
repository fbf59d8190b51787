"""The former way in to `expressions`, for `summarize`. Delete it once that calls the package itself:

columns = frame_columns(sample, {"bid_0": ("C", "D", "H", "S")})  # the words that each column can hold
condition = parse_condition("--where", where, columns)
rows = condition.matching(shard)
"""

import polars as pl

from simcards.formats.expressions import Expression, frame_columns, parse_condition, parse_number


def checked(what: str, text: object, empty: pl.DataFrame, truth: bool, labels: list[str] | None = None) -> Expression:
    columns = frame_columns(empty, dict.fromkeys(empty.columns, labels or []), may_hold_others=True)
    return (parse_condition if truth else parse_number)(what, text, columns)


def matching(condition: Expression | None, frame: pl.DataFrame) -> pl.DataFrame:
    return frame if condition is None else condition.matching(frame)
