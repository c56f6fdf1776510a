"""Claude Code's `claude -p`, on the user's own sign-in."""

import json
from collections.abc import Mapping
from pathlib import Path

from reviewer.config import models
from reviewer.config.reviewers import Reviewer
from reviewer.providers.command import Command
from reviewer.providers.protocol import Fault, Request, Turn
from reviewer.providers.usage import anthropic_tokens

# No hooks, MCP servers, CLAUDE.md, skills or tools. The user's own settings stay, since they may hold the sign-in.
ISOLATION = (
    *("--safe-mode", "--setting-sources", "user", "--strict-mcp-config", "--disable-slash-commands"),
    *("--tools", "", "--no-session-persistence"),
)


class ClaudeCli(Command):
    STATUS = ("auth", "status")
    LOGIN = "claude auth login"

    def __init__(self, reviewer: Reviewer, environ: Mapping[str, str]) -> None:
        super().__init__(reviewer, environ)
        self.environ |= {
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@PATH` in a diff has that file sent, even with no tools
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(models.limits(reviewer).max_output_tokens),
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "DISABLE_COMPACT": "1",  # a summary in place of the code would leave it unread
        }
        if reviewer.base_url:
            self.environ["ANTHROPIC_BASE_URL"] = reviewer.base_url

    def arguments(self, request: Request, system: Path) -> list[str]:
        model = [f"--model={self.reviewer.model}", *(["--effort", self.effort] if self.effort else [])]
        reply = ["--output-format", "json", "--json-schema", json.dumps(dict(request.schema))]
        return ["-p", *ISOLATION, *model, "--system-prompt-file", str(system), *reply]

    def read(self, output: str) -> Turn:
        result = json.loads(output)
        if isinstance(result, list):  # the user's setting `verbose` puts every message before it
            result = result[-1]
        tokens, stop = anthropic_tokens(result.get("usage")), result.get("stop_reason")
        if result["subtype"] != "success" or result.get("is_error") or stop in ("refusal", "max_tokens"):
            said = result.get("result") or ": ".join([result["subtype"], *map(str, result.get("errors") or ())])
            fault: Fault | None = "refused" if stop == "refusal" else "truncated" if stop == "max_tokens" else None
            raise self.failure(said, result.get("api_error_status"), fault=fault, tokens=tokens)
        answer = result.get("structured_output")
        return self.answer(result.get("result") or "" if answer is None else json.dumps(answer), tokens)
