"""For each file of a change: what models are shown of it, or why they are not, and whether that may pass."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from reviewer.change.assets import is_asset
from reviewer.change.encoding import not_utf8
from reviewer.change.limits import MAX_DIFF_BYTES, too_large
from reviewer.change.model import FileChange, Snapshot
from reviewer.plan import moves, notebooks
from reviewer.plan.embedded import LEFT_OUT, without_data_uris
from reviewer.plan.file_types import is_left_by_tools, is_program
from reviewer.plan.model import FileResult
from reviewer.plan.selection import Selector, nothing_to_read
from reviewer.wording import count, some


@dataclass
class Selection:
    files: list[FileChange] = field(default_factory=list)  # to be reviewed
    listed: list[FileResult] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # why the review cannot be complete
    untracked: int = 0


def select_files(snapshot: Snapshot, selector: Selector) -> Selection:
    selection = Selection()
    unread_programs: dict[str, list[str]] = defaultdict(list)  # by the reason
    unread_data: dict[str, list[str]] = defaultdict(list)
    shortened = []
    for file in snapshot.change.files:
        added, removed = (None, None) if file.binary or file.oversized else (file.added, file.removed)
        result = FileResult(path=file.path, old_path=file.old_path, added=added, removed=removed, status="skipped")
        if reason := selector.unwanted(file):
            selection.listed.append(replace(result, reason=reason))
            continue
        if file.oversized:
            raise too_large(file.path)
        shown, unread = _with_move(file, snapshot, selector)
        if file.binary and not (file.kind == "deleted" or is_asset(file.path) or selector.path_reason(file.path)):
            unread = _Unread(file.path, "binary, encrypted, or kept outside git")
        if not (reason := nothing_to_read(shown)):
            shown, notes = _without_data(shown, snapshot)
            selection.files.append(shown)
            result = replace(result, status="planned")
            if notes:
                reason = f"embedded images or data replaced by {count(notes, 'note')}"
                shortened.append(f"{file.path} ({notes:,})")
        if unread and is_program(unread.path, file.new_mode):
            result = replace(result, status="failed")
            unread_programs[unread.reason].append(file.path)
        elif unread:
            unread_data[unread.reason].append(file.path)
        selection.listed.append(replace(result, reason=unread.reason if unread else reason))

    if sum(len(hunk.body) for file in selection.files for hunk in file.hunks) > MAX_DIFF_BYTES:
        raise too_large()
    for why, paths in unread_programs.items():
        fix = "Make it readable text, or exclude it in the base's config."
        selection.gaps.append(f"Nobody could read {some(paths)} ({why}). {fix}")
    for why, paths in unread_data.items():
        selection.warnings.append(f"Nobody read {count(len(paths), 'file')} that may hold code: {some(paths)} ({why}).")
    if undecodable := [file.path for file in selection.files if file.undecodable]:
        selection.warnings.append(not_utf8(undecodable))
    if shortened:
        selection.warnings.append(f"Embedded images or data were replaced by notes in {some(shortened, 20)}.")
    _add_untracked(selection, snapshot.change.untracked, selector)
    return selection


@dataclass(frozen=True, slots=True)
class _Unread:
    path: str  # the name under which the content matters
    reason: str


def _with_move(file: FileChange, snapshot: Snapshot, selector: Selector) -> tuple[FileChange, _Unread | None]:
    """With it, any content that the change brings in or takes out of review, and that nobody can be shown."""
    move = moves.classify(file, selector)
    if move is None:
        return file, None
    if whole := moves.whole_file(file, move, snapshot):
        return replace(whole, binary=False, note=move.value) if whole.hunks else file, None
    file = replace(file, binary=False, note=f"{move.value}; its content is not available")
    if move is not moves.Move.LEAVES:
        return file, _Unread(file.path, f"{file.kind} so that it counts as new, and its content is not at hand")
    if snapshot.change.base:  # it is binary, then, and deleting that brings in no code
        return file, None
    return file, _Unread(file.old_path or "", "moved out of review, and the patch lacks its content")


def _without_data(file: FileChange, snapshot: Snapshot) -> tuple[FileChange, int]:
    """Also how many notes stand in for embedded data."""
    note = file.note
    if notebooks.is_notebook(file.path):
        hunks, note = notebooks.readable_hunks(file, snapshot), "; ".join(filter(None, (note, notebooks.NOTE)))
    elif any(";base64," in hunk.body for hunk in file.hunks):
        hunks = tuple(replace(hunk, body=without_data_uris(hunk.body)) for hunk in file.hunks)
    else:
        return file, 0
    before, after = (sum(hunk.body.count(LEFT_OUT) for hunk in side) for side in (file.hunks, hunks))
    return replace(file, hunks=hunks, note=note, original=file), max(after - before, 0)


def _add_untracked(selection: Selection, paths: tuple[str, ...], selector: Selector) -> None:
    """Beside work that is reviewed they are counted. With none, a pass would seem to be about them."""
    wanted = [path for path in paths if not (selector.path_reason(path) or is_left_by_tools(path))]
    programs = dict.fromkeys(() if selection.files else filter(is_program, wanted))
    reason = "untracked; `git add` it, or use --untracked"
    for path in paths:
        result = FileResult(path=path, added=None, removed=None, status="failed" if path in programs else "skipped")
        selection.listed.append(replace(result, reason=selector.path_reason(path) or reason))
    selection.untracked = len(wanted)
    if programs:
        fix = "Review it with --untracked, or `git add` it."
        selection.gaps.append(f"The only code here is untracked: {some(list(programs))}. {fix}")
    if wanted:
        selection.warnings.append(f"{count(len(wanted), 'untracked file')} not reviewed: {some(wanted)}.")
