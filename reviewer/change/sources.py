"""The places that a change can come from, each read into a Snapshot."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from reviewer.change import refs
from reviewer.change.compare import compare
from reviewer.change.git import Git
from reviewer.change.model import Change, FileChange, Snapshot
from reviewer.change.parser import parse_patch
from reviewer.change.patched import PatchedTree, reverse
from reviewer.change.scratch import scratch_repository
from reviewer.change.series import combine
from reviewer.change.trees import DirectoryTree, GitTree
from reviewer.change.worktree import capture, staged_tree


def from_commits(git: Git, *, merge_base: str, head: str, trusted: str, label: str) -> Snapshot:
    """Needs those three commits and no history."""
    merge_base, head, trusted = (refs.resolve(git, ref) for ref in (merge_base, head, trusted))
    files = compare(git, scratch_repository(git), merge_base, head)
    change = Change(files=files, label=label, base=merge_base, head=head)
    return Snapshot(change, head=GitTree(git, head), trusted=GitTree(git, trusted), before=GitTree(git, merge_base))


def from_refs(git: Git, base: str, head: str) -> Snapshot:
    """What `head` has done since it parted from `base`, as in `git diff base...head`."""
    base_id, head_id = refs.resolve(git, base), refs.resolve(git, head)
    fork = refs.merge_base(git, base_id, head_id, f"{base} and {head}")
    return from_commits(git, merge_base=fork, head=head_id, trusted=base_id, label=f"{head} against {base}")


def from_worktree(git: Git, base: str | None, include_untracked: Callable[[str], bool] | None = None) -> Snapshot:
    """This branch with its staged and unstaged work, against `base` or else the default branch."""
    scratch = scratch_repository(git)
    commit = refs.find_commit(git, "HEAD")
    if commit is None and base is None:
        fork = None
        start = scratch.text("mktree")
        trusted, label = GitTree(scratch, start), "the work for a first commit"
    else:
        ref = refs.default_branch(git) if base is None else base
        name = ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")
        tip = refs.resolve(git, ref)
        fork = start = refs.merge_base(git, tip, refs.resolve(git, "HEAD"), f"{name} and HEAD")
        trusted, label = GitTree(git, tip), f"this branch and its uncommitted work against {name}"
    work = capture(git, scratch, include_untracked)
    files = {file.path: file for file in compare(git, scratch, start, work.tree)}
    for path in work.filtered:
        files[path] = replace(files.get(path, FileChange(path=path)), binary=True, hunks=(), added=0, removed=0)
    is_committed = commit and not work.filtered and work.tree == git.text("rev-parse", f"{commit}^{{tree}}")
    change = Change(
        files=tuple(files.values()),
        label=label,
        base=fork,
        head=commit if is_committed else None,
        untracked=tuple(work.untracked),
    )
    return Snapshot(
        change, head=GitTree(scratch, work.tree), trusted=trusted, before=GitTree(git if fork else scratch, start)
    )


def from_index(git: Git) -> Snapshot:
    """What `git commit` would commit now."""
    scratch, commit = scratch_repository(git), refs.find_commit(git, "HEAD")
    before = GitTree(git, commit) if commit else GitTree(scratch, scratch.text("mktree"))
    tree = staged_tree(git, scratch)
    change = Change(files=compare(git, scratch, before.commit, tree), label="the staged changes", base=commit)
    return Snapshot(change, head=GitTree(scratch, tree), trusted=before, before=before)


def from_nothing(git: Git, head: str) -> Snapshot:
    """All of a commit's files, as a first push brings them. There are no settings but its own."""
    scratch, tree = scratch_repository(git), GitTree(git, refs.resolve(git, head))
    before = GitTree(scratch, scratch.text("mktree"))
    change = Change(files=compare(git, scratch, before.commit, tree.commit), label=f"all of {head}", head=tree.commit)
    return Snapshot(change, head=tree, trusted=tree, before=before)


def from_patch(data: bytes, directory: Path, label: str, git_environ: Mapping[str, str] | None = None) -> Snapshot:
    steps, stray_lines = parse_patch(data)
    tree = DirectoryTree(directory, git_environ)
    head, before = PatchedTree(tree, steps), PatchedTree(tree, map(reverse, reversed(steps)))
    change = Change(files=combine(steps), label=label, stray_lines=tuple(stray_lines))
    return Snapshot(change, head=head, trusted=tree, before=before)
