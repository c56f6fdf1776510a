"""Rewrites config.schema.json and the reference table of docs/config.md from the config's models.

Run it after changing a setting: .venv/bin/python scripts/config_reference.py
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reviewer.config.schema import config_schema

ROOT = Path(__file__).resolve().parent.parent
MARKER = "<!-- The rest of this page is written by scripts/config_reference.py. -->\n"
TYPES = {
    "string": "text",
    "integer": "whole number",
    "number": "number",
    "boolean": "`true`, `false`",
    "object": "names and values",
}
BOUNDS = {"exclusiveMinimum": ">", "minimum": "≥", "maximum": "≤"}

Schema = dict[str, Any]


def generated_files() -> dict[Path, str]:
    schema, page = config_schema(), ROOT / "docs/config.md"
    introduction = page.read_text(encoding="utf-8").partition(MARKER)[0]
    table = ["| Key | Values | Default | Meaning |", "|---|---|---|---|", *rows(schema, schema["$defs"], "")]
    return {
        ROOT / "config.schema.json": json.dumps(schema, indent=2) + "\n",
        page: f"{introduction}{MARKER}\n" + "\n".join(table) + "\n",
    }


def rows(section: Schema, sections: dict[str, Schema], prefix: str) -> Iterator[str]:
    for name, setting in section["properties"].items():
        shape = setting.get("anyOf", [setting])[0]  # the other choice is null
        if "description" in setting:
            default = "required" if name in section.get("required", ()) else default_of(setting)
            meaning = " ".join(setting["description"].split())
            yield f"| `{prefix}{name}` | {values(shape)} | {default} | {meaning} |"
        if inner := shape.get("items", shape).get("$ref"):
            step = "[]." if "items" in shape else "."
            yield from rows(sections[inner.rpartition("/")[2]], sections, prefix + name + step)


def values(shape: Schema) -> str:
    if "$ref" in shape:
        return "keys below"
    if "items" in shape:
        return "list" if "$ref" in shape["items"] else f"list of {values(shape['items'])}"
    if "enum" in shape:
        return ", ".join(f"`{word}`" for word in shape["enum"])
    bounds = ", ".join(f"{sign} {shape[bound]}" for bound, sign in BOUNDS.items() if bound in shape)
    return f"{TYPES[shape['type']]} {bounds}".strip()


def default_of(setting: Schema) -> str:
    default = setting.get("default")
    if default is None or default == []:
        return ""
    if default == setting.get("items", {}).get("enum"):
        return "all"
    return f"`{default if isinstance(default, str) else json.dumps(default)}`"


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
