"""The types of JSON, and a reader that checks parsed JSON against a Python annotation."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias, TypeVar

Json: TypeAlias = "str | float | bool | Sequence[Json] | Mapping[str, Json] | None"
JsonObject = dict[str, Json]

Model = TypeVar("Model")


def read_dataclass(model: type[Model], data: Mapping[str, object]) -> Model:
    """Builds a dataclass from the keys that are named like its fields, or raises a ValueError.

    It is not strict, since a plugin may have declared 1 for True.
    """
    import msgspec  # which most commands can start without

    return msgspec.convert(data, model, strict=False)
