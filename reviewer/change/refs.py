"""From what people call a commit to its id, with errors that say what to do."""

from reviewer.change.git import Git, GitError

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")


def find_commit(git: Git, ref: str) -> str | None:
    if not ref or ref.startswith(("-", "^")) or not ref.isprintable():
        return None
    return git.ask("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")


def resolve(git: Git, ref: str) -> str:
    if commit := find_commit(git, ref):
        return commit
    if ref.startswith("-"):
        fix = "A name cannot start with '-'; write a branch of that name as refs/heads/NAME."
    elif ".." in ref:
        fix = "Give the two ends of a range as --base and --head."
    elif find_commit(git, f"origin/{ref}"):
        fix = f"Did you mean origin/{ref}?"
    elif not git.text("rev-list", "-n1", "--all"):
        fix = "The repository has no commits yet."
    elif _is_shallow(git):
        fix = "This is a shallow clone: fetch it with `git fetch`, or use `fetch-depth: 0` with actions/checkout."
    else:
        fix = "Check the spelling, or run `git fetch`."
    raise GitError(f"{ref!r} is not a branch, tag or commit of this repository. {fix}")


def merge_base(git: Git, base: str, head: str, names: str) -> str:
    if commit := git.ask("merge-base", base, head):
        return commit
    if _is_shallow(git):
        raise GitError(
            f"This shallow clone lacks the commit where {names} parted. "
            "Run `git fetch --unshallow`, or use `fetch-depth: 0` with actions/checkout."
        )
    raise GitError(f"{names} have no history in common. Name another base with --base.")


def default_branch(git: Git) -> str:
    """The remote's comes first, so that on the default branch itself the unpushed commits are the change."""
    remotes = sorted(git.text("remote").split(), key=lambda remote: remote != "origin")
    candidates = []
    for remote in remotes:
        if target := git.ask("symbolic-ref", "--quiet", f"refs/remotes/{remote}/HEAD"):
            candidates.append(target)
        candidates += [f"refs/remotes/{remote}/{name}" for name in _USUAL_DEFAULTS]
    candidates += [f"refs/heads/{name}" for name in _USUAL_DEFAULTS]
    branches = git.text("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split("\n")
    if found := next((ref for ref in candidates if ref in branches), None):
        return found
    if not remotes and len(branches) == 1 and branches[0]:
        return branches[0]
    raise GitError(
        "Cannot tell which branch is the default one. Name the base with --base, such as --base origin/main."
    )


def _is_shallow(git: Git) -> bool:
    return git.text("rev-parse", "--is-shallow-repository") == "true"
