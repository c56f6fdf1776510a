"""Kinds of value that several commands' flags take."""

import argparse
import re
from datetime import UTC, datetime, timedelta


def repository(text: str) -> str:
    if not re.fullmatch(r"[\w-]+/(?!\.+$)[\w.-]+", text, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} does not name a repository. Write it as OWNER/REPO.")
    return text


def moment(text: str) -> datetime:
    """A date, or so many days before today began. It is in UTC unless it says otherwise."""
    if re.fullmatch("[0-9]{1,5}d", text):
        return datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(int(text[:-1]))
    try:
        given = datetime.fromisoformat(text)
    except ValueError:
        examples = "2026-12-01, 2026-12-01T09:30 or 30d for 30 days ago"
        raise argparse.ArgumentTypeError(f"{text!r} is not a date, such as {examples}") from None
    return given if given.tzinfo else given.replace(tzinfo=UTC)
