"""One file's settings, and those of several laid over each other. An error gives file, line and key."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import ValidationError

from reviewer.config.document import DocumentError, Node, read_document
from reviewer.config.problems import problems, spell_key
from reviewer.config.section import Key
from reviewer.config.settings import ADDED_UP, ONE_LAYER, Config
from reviewer.config.slips import ListPaths, slip_at
from reviewer.config.source import ConfigFile, InvalidConfig


def read_layer(text: str, file: ConfigFile, paths: ListPaths = tuple) -> tuple[Node, str | None]:
    """The file's settings and what it extends. It is checked alone, so that no error hides under an override."""
    try:
        layer = read_document(text.removeprefix("\ufeff"), file)
    except DocumentError as error:
        raise InvalidConfig([(file, error.line, str(error))]) from None
    texts = ((key, node.value if isinstance(node.value, str) else "") for key, node in layer.walk())
    if slips := [(key, slip) for key, value in texts if (slip := slip_at(key, value, paths))]:
        raise _invalid(layer, slips)
    return layer, validate(layer, ONE_LAYER).extends


def overlay(under: Node, over: Node, key: Key = ()) -> Node:
    if over.value is None:
        return under
    if isinstance(under.value, dict) and isinstance(over.value, dict):
        both = under.value.keys() & over.value.keys()
        merged = {name: overlay(under.value[name], over.value[name], (*key, name)) for name in both}
        return replace(over, value=under.value | over.value | merged)
    if key in ADDED_UP and isinstance(under.value, list) and isinstance(over.value, list):
        return replace(over, value=under.value + over.value)
    return over


def validate(document: Node, context: str | None = None) -> Config:
    try:
        return Config.model_validate(document.plain(), context=context)
    except ValidationError as error:
        raise _invalid(document, list(problems(error))) from None


def _invalid(document: Node, reasons: Sequence[tuple[Key, str]]) -> InvalidConfig:
    nodes = [(document.at(key), f"{spell_key(key) or 'the config'}: {why}") for key, why in reasons]
    return InvalidConfig(sorted(((node.file, node.line, why) for node, why in nodes), key=lambda found: found[1:]))
