"""Where each cloud serves each vendor's models, from the variables that the SDKs read. Imports no cloud's library."""

from collections.abc import Mapping
from dataclasses import dataclass

from reviewer.config.reviewers import Platform, ProviderName, Reviewer


@dataclass(frozen=True, slots=True)
class Service:
    key_variables: tuple[str, ...]
    url_variable: str
    url: str  # a cloud's has gaps, which are named in `places`
    token_variable: str = ""  # holds a token that an earlier step got by signing in


SERVICES: Mapping[tuple[ProviderName, Platform | None], Service] = {
    ("anthropic", "bedrock"): Service(
        ("AWS_BEARER_TOKEN_BEDROCK",), "ANTHROPIC_BEDROCK_BASE_URL", "https://bedrock-runtime.{region}.amazonaws.com"
    ),
    ("openai", "bedrock"): Service(
        ("AWS_BEARER_TOKEN_BEDROCK",), "AWS_BEDROCK_BASE_URL", "https://bedrock-mantle.{region}.api.aws/openai/v1"
    ),
    ("anthropic", "vertex"): Service((), "ANTHROPIC_VERTEX_BASE_URL", "https://{host}/v1"),
    ("openai", "vertex"): Service(
        (), "", "https://{host}/v1/projects/{project}/locations/{region}/publishers/openai/v1"
    ),
    ("gemini", "vertex"): Service((), "GOOGLE_VERTEX_BASE_URL", "https://{host}"),
    ("anthropic", "azure"): Service(
        ("ANTHROPIC_FOUNDRY_API_KEY",),
        "ANTHROPIC_FOUNDRY_BASE_URL",
        "https://{resource}.services.ai.azure.com/anthropic",
        "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
    ),
    ("openai", "azure"): Service(("AZURE_OPENAI_API_KEY",), "AZURE_OPENAI_ENDPOINT", "", "AZURE_OPENAI_AD_TOKEN"),
}


def places(reviewer: Reviewer, environ: Mapping[str, str]) -> dict[str, str]:
    """The region, project, resource and Vertex host. Each is empty where no variable gives it."""

    def first(*names: str) -> str:
        """Anthropic's own variable comes first in each list, and is last for the other vendors."""
        ordered = names if reviewer.provider == "anthropic" else reversed(names)
        return next(filter(None, (environ.get(name, "").strip() for name in ordered)), "")

    if reviewer.platform == "bedrock":
        return {"region": first("AWS_REGION") or first("AWS_DEFAULT_REGION")}
    if reviewer.platform == "vertex":
        region = first("CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION") or "global"
        hosts = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}
        host = f"{hosts.get(region, f'{region}-aiplatform')}.googleapis.com"
        return {"region": region, "project": first("ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT"), "host": host}
    return {"resource": first("ANTHROPIC_FOUNDRY_RESOURCE")}
