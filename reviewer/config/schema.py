"""The config's JSON Schema, for editors."""

from typing import Any

from reviewer.config.settings import Config


def config_schema() -> dict[str, Any]:
    schema = Config.model_json_schema()
    for section in (schema, *schema["$defs"].values()):
        for setting in section["properties"].values():
            setting.pop("title", None)
            if isinstance(setting.get("default"), dict):
                del setting["default"]  # each of the section's settings shows its own
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "title": "Consensus Review config",
    }
