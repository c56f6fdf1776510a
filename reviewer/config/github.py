"""Settings that only the Action reads."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, field_validator

from reviewer.config.section import ConfigSection

Name = Annotated[str, AfterValidator(lambda name: name.strip().removeprefix("@"))]  # as people write a login
Appeals = Literal["dismissers", "writers", "off"]


def _check_login(name: str) -> str:
    if not re.fullmatch(r"[\w-]+(\[bot\])?", name, re.ASCII):
        raise ValueError('must be one login in full, such as "dependabot[bot]"')
    return name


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


class SkipSettings(ConfigSection):
    authors: tuple[Annotated[Name, AfterValidator(_check_login)], ...] = ()
    """Logins, such as `"dependabot[bot]"`, whose pull requests pass unreviewed while GitHub verifies every commit in
    them as theirs."""


class GitHub(ConfigSection):
    comments: Comments = Comments()
    overrides: OverridesSettings = OverridesSettings()
    drafts: Literal["review", "wait"] = "review"
    """With `wait`, a draft stays pending until it is marked ready."""
    escalate_to: tuple[Name, ...] = ()
    """Logins and `org/team` names to ask for a review when a block is critical."""
    spec_from_issue: bool = False
    """Use the issue that the pull request closes as the spec."""
    incremental: bool = True
    """After a push, review only the files whose own diff changed. With `false`, every push is reviewed whole."""
    appeals: Appeals = "dismissers"
    """Who may appeal a finding: whoever may dismiss it, everyone with write access, or nobody."""
    skip: SkipSettings = SkipSettings()

    @field_validator("appeals", mode="before", json_schema_input_type=Appeals | Literal[False])
    @classmethod
    def _false_is_off(cls, given: object) -> object:
        """Other YAML tools read `off` as false, and write it back so."""
        return "off" if str(given).lower() == "false" else given
