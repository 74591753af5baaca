"""Build a dataclass from JSON, checking every value against its field's annotation.

A validation library would take longer to import than a model takes to load.
"""

import dataclasses
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin

_Record = TypeVar("_Record")

_JSON_NAMES = {str: "a string", int: "a whole number", float: "a number", bool: "true or false"}


def from_json(cls: type[_Record], value: Any, where: str) -> _Record:
    """Raises ValueError, naming the place, for a key that is missing, unknown or ill-typed."""
    fields = {field.name: field for field in dataclasses.fields(cls)}  # type: ignore[arg-type]
    if not isinstance(value, Mapping):
        raise _wrong(value, "an object", where)
    if unknown := value.keys() - fields.keys():
        raise ValueError(f"{where} has the unknown key {min(unknown)!r}")
    for name, field in fields.items():
        if name not in value and field.default is field.default_factory is dataclasses.MISSING:
            raise ValueError(f"{where} lacks the key {name!r}")
    values = {key: _convert(fields[key].type, own, f"{where}.{key}") for key, own in value.items()}
    try:
        return cls(**values)
    except ValueError as error:
        raise ValueError(f"in {where}, {error}") from None


def _convert(annotation: Any, value: Any, where: str) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is Any:
        return value
    if origin is UnionType and arguments[1:] == (NoneType,):
        return None if value is None else _convert(arguments[0], value, where)
    if origin is Literal:
        if value not in arguments:
            raise _wrong(value, " or ".join(map(repr, arguments)), where)
        return value
    if origin is tuple:
        any_length = arguments[-1] is ...
        if not isinstance(value, list | tuple) or not (any_length or len(value) == len(arguments)):
            raise _wrong(value, "a list" if any_length else f"a list of {len(arguments)}", where)
        return tuple(
            _convert(arguments[0 if any_length else index], item, f"{where}[{index}]")
            for index, item in enumerate(value)
        )
    if origin in (dict, Mapping):
        if not isinstance(value, Mapping):
            raise _wrong(value, "an object", where)
        return {key: _convert(arguments[1], own, f"{where}.{key}") for key, own in value.items()}
    if hasattr(annotation, "from_json"):
        return annotation.from_json(value, where)
    if dataclasses.is_dataclass(annotation):
        return from_json(annotation, value, where)  # type: ignore[arg-type]
    if type(value) is not annotation and (type(value), annotation) != (int, float):
        raise _wrong(value, _JSON_NAMES[annotation], where)
    return value


def _wrong(value: Any, wanted: str, where: str) -> ValueError:
    return ValueError(f"{where} must be {wanted}, not {value!r:.60}")
