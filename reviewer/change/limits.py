"""How large a change may be."""

from reviewer.errors import InputError

MAX_DIFF_BYTES = 100_000_000
MAX_FILES = 20_000
MAX_FILE_BYTES = 10_000_000  # for reading a whole file; the diff of a larger one is still reviewed
_FIX = "Check that the base is the right one, or split the change."


def check_diff_size(size: int) -> None:
    if size > MAX_DIFF_BYTES:
        raise InputError(f"The diff is larger than the limit of {MAX_DIFF_BYTES // 1_000_000} MB. {_FIX}")


def check_file_count(count: int) -> None:
    if count > MAX_FILES:
        raise InputError(f"The change has more than the limit of {MAX_FILES:,} files. {_FIX}")
