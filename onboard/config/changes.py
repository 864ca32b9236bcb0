"""Changes to settings, as they are typed after `--set`."""

import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from onboard.config import Settings, checked
from onboard.errors import UserError


def with_changes(values: Mapping[str, Any], changes: Sequence[str]) -> dict[str, Any]:
    """A copy of `values`, whose tables may be dicts or checked ones, for checking again.

    Each change is `KEY=VALUE`, with a dot after each table that leads to the key.
    """
    changed = dict(values)
    for change in changes:
        name, equals, text = change.partition("=")
        *tables, key = keys = [part.strip() for part in name.split(".")]
        if not (equals and all(keys)):
            raise UserError(f"--set {change!r}: write TABLE.KEY=VALUE")
        table = changed
        for step in tables:
            inner = table.get(step, {})
            if isinstance(inner, BaseModel):
                inner = _given(inner)
            if not isinstance(inner, dict):
                raise UserError(f"--set {change!r}: {step} is not a table")
            table[step] = dict(inner)
            table = table[step]
        table[key] = _value(text)
    return changed


def changed_settings(settings: Settings, changes: Sequence[str]) -> Settings:
    if not changes:
        return settings
    return checked(Settings, with_changes(_given(settings), changes), Path("--set"))


def _given(table: BaseModel) -> dict[str, Any]:
    """What was left to its default stays so."""
    return {key: value for key, value in table if key in table.model_fields_set}


def _value(text: str) -> Any:
    """A TOML value; anything else is a string whose quotes the shell took."""
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(f"value = {text}")["value"]
    return text.strip()
