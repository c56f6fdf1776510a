"""How the panel tells a front door what it is doing."""


class Progress:
    """Silent; a front door overrides what it wants to show."""

    def begin(self, stage: str, steps: int) -> None:
        """A stage of so many steps starts."""

    def advance(self, what: str) -> None:
        """One step has ended, well or badly."""

    def note(self, text: str) -> None:
        """Something explains a wait, such as a retry."""
