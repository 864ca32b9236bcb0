"""What is wrong with a file of settings, in words that say how to put it right."""

import re
from tomllib import TOMLDecodeError

from pydantic import ValidationError

from onboard.text import printable

MOST_FAULTS = 8
POSITION = (
    "write a position in decimal degrees, with a minus for south and west:"
    " 74°01.92'W is -74.032, as 1.92 / 60 is 0.032"
)
# The first pattern found in a line that is not TOML gives the advice.
_SLIPS = (
    (r"\b(lat|lon)\s*=\s*([NSEW]\s*\d|[-+]?[\d.]+\s*[°º'′NSEW]|\d+ +\d|-?0\d)", POSITION),  # noqa: RUF001
    (r"[\xa0\u2000-\u200b\u202f\ufeff]", "type the spaces again: one is not a plain space"),
    (r"[“”„‘’]", 'use straight quotes, as in "text"'),  # noqa: RUF001
    (r"=\s*[−–]", "use a plain hyphen for the minus sign"),
    (r"=\s*-?\d+,\d", "write a decimal point, not a comma"),
    (r'"[^"]*\\', "write a path with / in place of each backslash"),
    (r"=\s*(?!true|false)(?i:true|false|yes|no|on|off)\b", "write true or false, in lower case"),
    (r"=\s*[\d.]+\s*[A-Za-z°]", "write the number alone, in the unit that ends the key's name"),
    (r"=\s*(?!true|false)[A-Za-z/]", 'put text in quotes, as in "text"'),
)
_SECRET = re.compile(r"(?i)passw|secret|://.*@")


def of_syntax(error: TOMLDecodeError, text: str, quoting: bool) -> str:
    at = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(at[1]) - 1].strip() if at else ""
    shown = f": {printable(line[:160])}" if line and quoting and not _SECRET.search(line) else ""
    advice = next((f" ({advice})" for slip, advice in _SLIPS if re.search(slip, line)), "")
    return f"{error}{shown}{advice}"


def of_values(error: ValidationError) -> str:
    found = []
    for fault in error.errors():
        if fault["type"] == "too_short" and len(fault["input"]) >= fault["ctx"]["min_length"]:
            continue  # it is short only of the items that have faults of their own
        key = ".".join(str(part) for part in fault["loc"])
        text = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"]
        if key.endswith((".lat", ".lon")) and fault["type"] not in ("missing", "extra_forbidden"):
            text += f" ({POSITION})"
        found.append(f"{key}: {text.removeprefix('Value error, ')}".removeprefix(": "))
    more = [f"and {len(found) - MOST_FAULTS} more"] * (len(found) > MOST_FAULTS)
    return printable("; ".join(found[:MOST_FAULTS] + more))
