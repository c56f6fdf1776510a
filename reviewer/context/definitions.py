"""Finding the definitions that changed lines use."""

import re
from collections.abc import Sequence

from reviewer.change.model import Match
from reviewer.context import evidence
from reviewer.context.index import Index
from reviewer.context.names import Use
from reviewer.context.source import Source, indent
from reviewer.plan.focus import is_test

_OWN = ("self", "this", "cls", "Self")
_MOST_CANDIDATES = 2  # with more that are equally likely, any choice would be a guess
_IMPORT_BLOCK = re.compile(
    r"^[ \t]*+(?:(?:from \S+ )?import|(?:pub\S* )?use|using|#\s*include|require\w*|const(?=[^;=]*= require))\b"
    r"(?:[^\n({]*+(?:\([^()]*+\)|\{[^;]*?\}))?.*",
    re.MULTILINE,
)


def read_imports(source: Source) -> list[str]:
    """Each import statement on one line, and each line of Go's import block by itself."""
    statements = _IMPORT_BLOCK.findall(source.text)
    if source.path.endswith(".go"):
        return [line for statement in statements for line in statement.split("\n")]
    return [" ".join(statement.split()) for statement in statements]


def find_definitions(use: Use, user: Source, imports: Sequence[str], index: Index) -> list[Match]:
    """The declarations that the name most likely means; none where the evidence is poor."""
    assert user.language
    candidates = index.declarations(user.language.family, use.name)
    if not is_test(user.path):
        candidates = [match for match in candidates if match.path == user.path or not is_test(match.path)]
    if not candidates:
        return []
    # The import that brings in the name itself, or what stands before the dot, is the one that counts.
    key = use.name if use.qualifier is None else use.qualifier
    origins = [line for line in imports if key in line and key in evidence.words(line)] if key else []
    rare = len({match.path for match in candidates}) <= _MOST_CANDIDATES and evidence.is_distinctive(use.name)
    scores = [_score(use, user, match, origins, imports, rare) for match in candidates]
    best = [match for match, score in zip(candidates, scores, strict=True) if score == max(scores) > 0]
    if len({match.path for match in best}) > _MOST_CANDIDATES:
        return []
    # Of a prototype and its definition, or of overloads, the last says most.
    return sorted(best, key=lambda match: (match.text.rstrip().endswith(";"), -match.line))[:_MOST_CANDIDATES]


def _score(use: Use, user: Source, match: Match, origins: Sequence[str], imports: Sequence[str], rare: bool) -> int:
    assert user.language
    needs_import = user.language.scope == "file"
    if needs_import and user.language.family != "rust" and use.qualifier is None and indent(match.text):
        return 0  # a bare name is no method
    if match.path == user.path and not origins:
        return 9 if use.qualifier is None or use.qualifier in _OWN else 3 * evidence.is_distinctive(use.name)
    if origins:
        if strength := evidence.import_strength(user.path, origins, match.path):
            return 6 + strength
        # A package may pass on what its files define. Otherwise the name comes from a library.
        packages = set(evidence.module_parts(match.path)[:-1]) - {"src", "lib", "com", "org", "java", "main"}
        return min(5, len(packages.intersection(evidence.words(" ".join(origins))))) if needs_import else 0
    if needs_import and use.qualifier is None and not any("*" in line for line in imports):
        return 0  # a local variable or a built-in
    module = evidence.module_parts(match.path)[-1]
    score = 2 * rare + 3 * evidence.resembles(use.qualifier or "", module)
    score += min(2, 2 * evidence.import_strength(user.path, imports, match.path))
    score += evidence.neighbourhood(user.path, match.path) - (use.qualifier not in (None, *_OWN))
    score += 2 * (use.qualifier is None and evidence.resembles(module, use.name) and not needs_import)
    return score if score >= 2 or rare else 0
