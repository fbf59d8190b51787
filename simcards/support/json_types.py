"""The types of JSON, and a reader that checks parsed JSON against a Python annotation."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from types import UnionType
from typing import Any, Literal, TypeAlias, TypeVar, Union, get_args, get_origin

Json: TypeAlias = "str | float | bool | Sequence[Json] | Mapping[str, Json] | None"
JsonObject: TypeAlias = dict[str, Json]

Model = TypeVar("Model")


def read_dataclass(model: type[Model], data: Mapping[str, object]) -> Model:
    """Builds a dataclass from the keys that are named like its fields, and ignores any others.

    Raises KeyError if a field without a default is missing, and ValueError if a value does not fit its annotation.
    """
    assert is_dataclass(model)
    wanted = [field for field in fields(model) if field.name in data or field.default is MISSING]
    return model(**{field.name: _read(field.name, data[field.name], field.type) for field in wanted})


def _read(key: str, value: object, annotation: Any) -> object:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (UnionType, Union):  # a union with a `Literal` is the second
        for alternative in arguments:
            with contextlib.suppress(ValueError):
                return _read(key, value, alternative)
    elif origin in (list, tuple) and isinstance(value, list | tuple):
        kinds = arguments[:1] * len(value) if origin is list or ... in arguments else arguments
        if len(kinds) == len(value):
            return origin(_read(key, member, kind) for member, kind in zip(value, kinds, strict=True))
    elif origin is dict and isinstance(value, dict):
        return {name: _read(key, member, arguments[1]) for name, member in value.items()}
    elif (origin is None and isinstance(value, annotation)) or (origin is Literal and value in arguments):
        return value
    elif annotation is bool and value in (0, 1):  # as a plugin may declare it
        return bool(value)
    elif isinstance(annotation, type) and is_dataclass(annotation) and isinstance(value, dict):
        return read_dataclass(annotation, value)
    raise ValueError(f"its `{key}` cannot be right")
