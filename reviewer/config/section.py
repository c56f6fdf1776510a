"""What all parts of the config have in common."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """An attribute's docstring is its description in the JSON Schema and in the manual."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)
