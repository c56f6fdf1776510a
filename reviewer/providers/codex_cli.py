"""Codex's `codex exec`, on the user's own sign-in."""

import json
from pathlib import Path

from reviewer.providers.command import Command
from reviewer.providers.protocol import Request, Tokens, Turn
from reviewer.providers.usage import count

ISOLATION = ("--sandbox", "read-only", "--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check")
# A read-only sandbox still lets the model read any file, so each feature that gives it a tool is switched off.
FEATURES = (
    "hooks shell_tool unified_exec shell_snapshot code_mode_host view_image apps plugins memories multi_agent "
    "browser_use computer_use image_generation goals sleep_tool daemon_auto_start unbounded_connection_retries"
)
SETTINGS = {
    **{f"features.{feature}": False for feature in FEATURES.split()},
    "agents.enabled": False,
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
}
TOOL_ITEMS = {"command_execution", "file_change", "mcp_tool_call", "web_search"}


class CodexCli(Command):
    STATUS = ("login", "status")
    LOGIN = "codex login"

    async def check(self) -> None:
        if not self.environ.get("CODEX_API_KEY"):  # `exec` takes it, and `login status` does not know it
            await super().check()

    def arguments(self, request: Request, system: Path) -> list[str]:
        schema = system.with_name("schema.json")
        schema.write_text(json.dumps(dict(request.schema)), encoding="utf-8")
        own = {
            "model_instructions_file": str(system),
            "model_reasoning_effort": self.effort,
            "openai_base_url": self.reviewer.base_url,
        }
        settings = (SETTINGS | {name: value for name, value in own.items() if value}).items()
        options = [
            word for name, value in settings for word in ("-c", f"{name}={json.dumps(value, ensure_ascii=False)}")
        ]
        reply = ["--output-schema", str(schema), "--json"]
        return ["exec", *ISOLATION, *options, f"--model={self.reviewer.model}", *reply, "-"]

    def read(self, output: str) -> Turn:
        events = [json.loads(line) for line in output.split("\n") if line.strip()]
        items, last = [event["item"] for event in events if event["type"] == "item.completed"], events[-1]
        if last["type"] != "turn.completed":
            raise self.failure(last.get("error", last)["message"])
        usage = (count(last.get("usage"), f"{name}_tokens") for name in ("input", "output", "cached_input"))
        tokens = Tokens(*usage)
        if used := TOOL_ITEMS & {item["type"] for item in items}:
            raise self.failure(
                f"it used a tool that we had switched off: {min(used)}", fault="bad_request", tokens=tokens
            )
        texts = [
            item["text"] for item in items if item["type"] == "agent_message" and item.get("phase") != "commentary"
        ]
        return self.answer(texts[-1] if texts else "", tokens if tokens.input else None)
