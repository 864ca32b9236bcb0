"""The shipped JSON Schemas, made strict so that an undescribed field fails a test."""

import json
from functools import cache
from importlib.resources import files

from jsonschema import Draft202012Validator
from referencing import Registry, Resource

FOLDER = files("onboard.outputs") / "schemas"


def _strict(node):
    describes_an_object = "required" in node and "properties" in node
    return node | {"additionalProperties": False} if describes_an_object else node


@cache
def _validator(name):
    schemas = {
        path.name: json.loads(path.read_text(), object_hook=_strict) for path in FOLDER.iterdir()
    }
    registry = Registry().with_resources(
        (key, Resource.from_contents(s)) for key, s in schemas.items()
    )
    return Draft202012Validator(schemas[f"{name}.json"], registry=registry)


def validate(name, message):
    """`name` is an MQTT topic's last part, or "slice"."""
    errors = _validator(name).iter_errors(json.loads(json.dumps(message, allow_nan=False)))
    faults = [f"{error.json_path}: {error.message}" for error in errors]
    assert not faults, faults
