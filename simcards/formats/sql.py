"""Users' SQL expressions over a table of games. They are data: they work row by row, and reach no file and no code."""

import re

import polars as pl

from simcards.support.errors import InputError, brief, unknown

MAX_LENGTH, MAX_DEPTH = 4000, 32
FUNCTIONS = (
    *("abs", "cast", "ceil", "coalesce", "exp", "floor", "greatest", "if", "ifnull", "least", "length", "ln", "log2"),
    *("log10", "lower", "mod", "nullif", "pow", "power", "round", "sign", "sqrt", "starts_with", "upper"),
)
KEYWORDS = (
    *("and", "or", "not", "in", "is", "null", "true", "false", "between", "like", "ilike", "case", "when", "then"),
    *("else", "end", "as", "int", "integer", "bigint", "float", "double", "real", "boolean", "text", "varchar"),
)
_TOKEN = re.compile(
    r"""\s*(?:(?P<text>'[^'\\]*')|(?P<decimal>(?:\d+\.\d*|\.\d+)(?:e[+-]?\d+)?|\d+e[+-]?\d+)|(?P<whole>\d+)"""
    r"""|(?P<name>[a-z_]\w*|"\w+")(?P<call>\s*\()?|(?P<sign>--|/\*|<=|>=|<>|!=|==|::|[-+*/%=<>(),])|(?P<other>\S))""",
    re.IGNORECASE | re.ASCII,
)
_TYPED = str.maketrans(
    {"‘": "'", "’": "'", "“": '"', "”": '"', "−": "-", "≤": "<=", "≥": ">=", "≠": "<>", "×": "*", "\xa0": " "}
)
_NOT_ROW_WISE = "Expressions work row by row, without aggregates, windows or subqueries."


def _name(token: re.Match[str], columns: list[str]) -> str:
    word = token["name"].strip('"').lower()
    spelled = {column.lower(): column for column in columns}
    if word in ("select", "from", "over", "with", "exists"):
        raise InputError(f"{word.upper()} is refused. {_NOT_ROW_WISE}")
    if word in KEYWORDS or (token["call"] and word in FUNCTIONS):
        return word + (token["call"] or "")
    if token["call"]:
        raise InputError(f"{word}() is refused. {_NOT_ROW_WISE} Functions: {', '.join(FUNCTIONS)}.")
    if word not in spelled:
        raise unknown("column", token["name"], columns)
    return f'"{spelled[word]}"'


def _rewritten(text: str, columns: list[str], labels: list[str]) -> str:
    """Lets only known words through. Decimals become doubles, as Polars would round them to their own few places."""
    parts, depth = [], 0
    for token in _TOKEN.finditer(text.translate(_TYPED)):
        part = token[0].strip()
        if token["other"] or part in ("--", "/*"):
            raise InputError(f"{brief(part)} has no meaning here.")
        if token["name"]:
            part = _name(token, columns)
        elif token["decimal"]:
            part = f"cast('{part}' as double)"
        elif token["whole"]:
            part = f"cast({part} as bigint)" if len(part) > 3 else part
        elif token["text"] and part[1:-1] not in labels:
            part = next(
                (f"'{label}'" for label in labels if label.lower() == part[1:-1].lower().replace("è", "e")), part
            )
        depth += bool(token["call"] or part == "(") - (part == ")")
        if not 0 <= depth <= MAX_DEPTH:
            raise InputError(f"its brackets do not match, or nest deeper than {MAX_DEPTH}.")
        parts.append(part)
    return f"({' '.join(parts)})"  # without brackets, Polars ignores whatever follows a complete expression


def evaluate(sql: str, frame: pl.DataFrame) -> pl.Series:
    try:
        return frame.with_columns(pl.sql_expr(sql).alias("$"))["$"]
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            "it is not a valid SQL expression." if "unable to parse" in cause else f"{cause[:200]}."
        ) from None


def checked(what: str, text: object, empty: pl.DataFrame, truth: bool, labels: list[str] | None = None) -> str:
    """The expression as `evaluate` takes it. It must give a truth, or else a number, for rows like those of `empty`."""
    try:
        if not isinstance(text, str) or not text.strip() or len(text) > MAX_LENGTH:
            raise InputError(f"it must be a SQL expression of up to {MAX_LENGTH:,} characters.")
        sql = _rewritten(text, empty.columns, labels or [])
        kind = evaluate(sql, empty.clear(1)).dtype
        if kind not in (pl.Boolean, pl.Null) and (truth or not kind.is_numeric()):
            raise InputError(f"it must give {'true or false' if truth else 'a number'}, not {kind}.")
    except InputError as error:
        raise InputError(f"{what} {brief(text)}: {error}") from None
    return sql


def matching(sql: str | None, frame: pl.DataFrame) -> pl.DataFrame:
    return frame if sql is None else frame.filter(evaluate(sql, frame).cast(pl.Boolean))
