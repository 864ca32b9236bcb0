import re
import tomllib
from typing import get_args

from onboard.assets import CONFIG
from onboard.config import Settings, load_settings

SAMPLE = CONFIG / "ferrypilot.toml"
KEYS = {
    name: set((get_args(field.annotation) or [field.annotation])[0].model_fields)
    for name, field in Settings.model_fields.items()
}


def test_the_sample_loads_as_it_is_and_with_every_key_set():
    assert load_settings(SAMPLE).route.terminals == ()
    tables = tomllib.loads(re.sub(r"(?m)^#(?! \S)", "", SAMPLE.read_text()))
    assert len(Settings(**tables).route.terminals) == 2
    tables["inputs"] = {key for table in tables["inputs"] for key in table}
    assert {name: set(table) for name, table in tables.items()} == KEYS


def test_the_manual_lists_exactly_the_keys():
    manual = (CONFIG.parent / "docs" / "settings.md").read_text()
    sections = dict(re.findall(r"(?s)## `\[+(\w+)\]+`(.*?)(?=\n## |\Z)", manual))
    listed = {
        name: set(re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\|([^|]+)", text))))
        for name, text in sections.items()
    }
    assert listed == KEYS
