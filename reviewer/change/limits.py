"""How large a change may be."""

from reviewer.errors import InputError

MAX_DIFF_BYTES = 100_000_000  # of the files that are reviewed
MAX_INPUT_BYTES = 1_000_000_000  # with those that are skipped
MAX_FILES = 20_000
MAX_FILE_BYTES = 10_000_000  # for reading a whole file; the diff of a larger one is still reviewed
_FIX = "Check that the base is the right one, or split the change."


def too_large(path: str | None = None) -> InputError:
    advice = f" If {path} needs no review, exclude it in the config." if path else ""
    return InputError(f"The diff is larger than the limit of {MAX_DIFF_BYTES // 1_000_000} MB. {_FIX}{advice}")


def check_input_size(size: int) -> None:
    if size > MAX_INPUT_BYTES:
        limit = f"{MAX_INPUT_BYTES // 1_000_000:,} MB"
        raise InputError(f"With its skipped files, the diff is larger than the limit of {limit}. {_FIX}")


def check_file_count(count: int) -> None:
    if count > MAX_FILES:
        raise InputError(f"The change has more than the limit of {MAX_FILES:,} files. {_FIX}")
