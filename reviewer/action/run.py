"""What every part of one run of the Action is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reviewer.action.events import Event
from reviewer.action.inputs import Inputs
from reviewer.action.runner import Runner
from reviewer.github.client import Client
from reviewer.ledger.ledger import Ledger


@dataclass(frozen=True)
class Run:
    event: Event
    inputs: Inputs
    environ: Mapping[str, str]  # with the keys
    client: Client
    ledger: Ledger
    runner: Runner
    warnings: list[str] = field(default_factory=list)

    @property
    def url(self) -> str:
        return f"{self.client.web_url}/actions/runs/{self.event.run_id}"

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def take_warnings(self) -> tuple[str, ...]:
        """For whoever shows them, so that none is shown twice."""
        taken = tuple(self.warnings)
        self.warnings.clear()
        return taken
