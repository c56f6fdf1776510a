"""Settings that only the Action reads."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from reviewer.config.section import ConfigSection

Name = Annotated[str, AfterValidator(lambda name: name.strip().removeprefix("@"))]  # as people write a login


class Comments(ConfigSection):
    inline: bool = True
    """Post findings as review comments on their lines."""
    max_inline: int = Field(default=10, ge=1, le=50)
    """How many of the standing findings, worst first, get a review comment."""
    summary: bool = True
    """Keep one summary comment, which also remembers the findings between pushes."""


class OverridesSettings(ConfigSection):
    role: Literal["write", "maintain", "admin"] = "write"
    """The least access that may bypass the check or dismiss a finding."""
    people: tuple[Name, ...] = ()
    """If not empty, only these logins may, and they still need the role."""
    allow_author: bool = True
    """Whether the pull request's own author may."""


class GitHub(ConfigSection):
    comments: Comments = Comments()
    overrides: OverridesSettings = OverridesSettings()
    drafts: Literal["review", "wait"] = "review"
    """With `wait`, a draft stays pending until it is marked ready."""
    escalate_to: tuple[Name, ...] = ()
    """Logins and `org/team` names to ask for a review when a block is critical."""
    spec_from_issue: bool = False
    """Use the issue that the pull request closes as the spec."""
