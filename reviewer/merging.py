"""`reviewer.merge`: the Chairman's grouping, for findings that came from anywhere."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from reviewer.chairman.findings import Claim
from reviewer.chairman.grouping import group
from reviewer.panel.reading import read_claim


@dataclass(frozen=True, slots=True)
class Group:
    """The findings that are one issue. The richest comes first, and leads."""

    sources: tuple[Claim, ...]

    @property
    def description(self) -> str:
        return self.sources[0].description

    @property
    def agreement(self) -> int:
        """How many different reviewers reported it."""
        return len({source.reviewer for source in self.sources})


def merge(findings: Mapping[str, Iterable[Mapping[str, object]]]) -> list[Group]:
    """Groups each reviewer's findings with the others' that are the same issue, the most agreed first.

    A finding is a mapping shaped like those in a reviewer's reply; only `description` is required. Every finding is in
    exactly one group, and the order of the input changes nothing. Raises TypeError or ValueError for a finding that
    cannot be read.
    """
    if not isinstance(findings, Mapping):
        raise TypeError(f"merge takes a mapping from each reviewer's name to its findings, not {_kind(findings)}")
    claims = [claim for reviewer, reported in findings.items() for claim in _claims(reviewer, reported)]
    return sorted(map(Group, group(claims)), key=lambda found: -found.agreement)


def _claims(reviewer: str, reported: Iterable[Mapping[str, object]]) -> Iterator[Claim]:
    if isinstance(reported, str | Mapping) or not isinstance(reported, Iterable):
        raise TypeError(f"the findings of {reviewer} must be a list, not {_kind(reported)}")
    for fields in reported:
        if not isinstance(fields, Mapping):
            raise TypeError(f"a finding of {reviewer} must be a mapping with a description, not {_kind(fields)}")
        yield read_claim(fields, reviewer)


def _kind(value: object) -> str:
    return type(value).__name__
