"""The config's JSON Schema, for editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from reviewer.config.settings import Config


class _NamedAsInTheConfig(GenerateJsonSchema):
    def normalize_name(self, name: str) -> str:
        return super().normalize_name(name).removesuffix("Settings")


def config_schema() -> dict[str, Any]:
    schema = Config.model_json_schema(schema_generator=_NamedAsInTheConfig)
    for section in (schema, *schema["$defs"].values()):
        section["title"] = section["title"].removesuffix("Settings")
        for setting in section["properties"].values():
            setting.pop("title", None)
            if isinstance(setting.get("default"), dict):
                del setting["default"]  # each of the section's settings shows its own
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "title": "Consensus Review config",
    }
