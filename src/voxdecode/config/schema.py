"""The config's JSON schemas, and their complaints in plain words."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from voxdecode.errors import suggestion
from voxdecode.locations import WORKFLOW_ROOT

Schema = dict[str, Any]

# The files in workflow/schemas whose keys each kind of analysis accepts.
KINDS = {
    "multilabel": ("analysis", "multilabel"),
    "classification": ("analysis", "prediction"),
    "regression": ("analysis", "prediction"),
    "roi": ("analysis", "bold", "decoding", "roi"),
    "searchlight": ("analysis", "bold", "decoding", "searchlight"),
}


@cache
def load_schema(*parts: str) -> Schema:
    """Join schema files into one that accepts their keys and no others.

    A file `borrows` keys that another describes.
    """
    folder = WORKFLOW_ROOT / "workflow" / "schemas"
    files = [yaml.safe_load((folder / f"{part}.schema.yaml").read_bytes()) for part in parts]
    borrowed = {
        key: load_schema(part)["properties"][key]
        for file in files
        for part, keys in file.get("borrows", {}).items()
        for key in keys
    }
    return {
        "type": "object",
        "additionalProperties": False,
        "required": [key for file in files for key in file.get("required", [])],
        "properties": {key: rule for file in files for key, rule in file["properties"].items()}
        | borrowed,
    }


def completed(value: Any, schema: Schema) -> Any:
    """Give every key a value (None if it has no default), and expand `~` in paths."""
    if isinstance(value, dict) and "properties" in schema:
        rules = schema["properties"].items()
        return {key: completed(value.get(key, rule.get("default")), rule) for key, rule in rules}
    if isinstance(value, list):
        return [completed(item, schema.get("items", {})) for item in value]
    return str(Path(value).expanduser()) if value and schema.get("format") == "path" else value


def as_meant(value: Any, schema: Schema) -> Any:
    """Undo YAML's surprises: `1e-3` arrives as text, and a name such as `2` as a number."""
    expected = schema.get("anyOf", [schema])[0].get("type")
    if isinstance(value, dict):
        rules = schema.get("properties", {})
        return {key: as_meant(item, rules.get(key, {})) for key, item in value.items()}
    if isinstance(value, list):
        return [as_meant(item, schema.get("items", {})) for item in value]
    if expected == "array" and isinstance(value, str | int | float):
        return as_meant([value], schema)
    if expected == "string" and type(value) is int:
        return str(value)
    if expected in ("number", "integer") and isinstance(value, str | float):
        try:
            number = float(value)
        except ValueError:
            return value
        return int(number) if expected == "integer" and number.is_integer() else number
    if "enum" in schema and isinstance(value, str):
        return value.strip().lower()
    return value


def violations(settings: Any, schema: Schema, place: str) -> Iterator[str]:
    """Yield one message for each thing that the schema forbids."""
    for error in Draft202012Validator(schema).iter_errors(settings):
        steps = [f"item {s + 1}" if isinstance(s, int) else f"'{s}'" for s in error.absolute_path]
        yield from (f"{', '.join([place, *steps])}: {cause}" for cause in _causes(error))


def _causes(error: ValidationError) -> list[str]:
    value, schema = error.instance, error.schema
    assert isinstance(schema, dict)
    match error.validator:
        case "additionalProperties":
            known = schema["properties"]
            unknown = [str(key) for key in value if key not in known]
            return [f"unknown key '{key}'. {suggestion(key, known)}" for key in unknown]
        case "required":
            return [f"add the key '{key}'." for key in schema["required"] if key not in value]
        case "enum":
            return [f"'{value}' is not known. {suggestion(str(value), map(str, schema['enum']))}"]
        case "type" if schema["type"] == "string" and not isinstance(value, list | dict):
            return [f"YAML reads this as {value}, not as text. Write the text in quotes."]
        case "pattern" | "oneOf" | "anyOf" if "description" in schema:
            return [f"{value!r} does not fit. {schema['description']}"]
    return [f"{error.message}."]
