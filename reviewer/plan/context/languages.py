"""What is known about each programming language. Declarations are known by patterns, since a search result is a
single line, which no parser can read."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

# A longer line is minified code or data: it is never taken for a declaration or a caller.
LONGEST_LINE = 400
_STRING = r""""(?:[^"\\\n]|\\.)*+"|(?<![&<])'(?:[^'\\\n]|\\.)*+'"""


@dataclass(frozen=True, eq=False)
class Language:
    family: str  # languages of one family call each other
    declarations: tuple[str, ...]  # each has one group, the declared name
    # Where a name is visible without an import: in its file, in its directory, or in the whole program.
    scope: Literal["file", "directory", "program"]
    comment: str = "//"
    grammar: str | None = None  # "module.function" of a tree-sitter wheel

    def declared(self, line: str) -> str | None:
        """The function, type or constant that the line declares."""
        found = self._declaration.match(line) if len(line) <= LONGEST_LINE else None
        return found[found.lastindex or 0] if found else None

    def code(self, text: str) -> str:
        """The text without its comments and with its strings emptied, but for those that hold code."""
        return self._inert.sub(_blank, text)

    @cached_property
    def _inert(self) -> re.Pattern[str]:
        block = r"|/\*.*?(?:\*/|$)|^[ \t]*\*(?: .*|/|$)" if self.comment == "//" else ""
        return re.compile(rf"{_STRING}|`+[^`$\n]*`+|{self.comment}(?!\{{|\[).*{block}", re.MULTILINE)

    @cached_property
    def _declaration(self) -> re.Pattern[str]:
        return re.compile("|".join(self.declarations))


def _blank(found: re.Match[str]) -> str:
    if found[0][0] not in "\"'":
        return ""
    interpolated = found.string[found.start() - 1 : found.start()] in ("f", "$") or "#{" in found[0]
    return f"({' '.join(re.findall(r'{([^{}]*)}', found[0]))} 0)" if interpolated else '""'


_STATEMENT = r"(?:return|new|throw|else|await|yield|if|for|foreach|while|switch|case|catch|using|assert|delete|do)\b"
_GENERICS = r"(?:<(?:[^<>(]++|<(?:[^<>(]++|<[^<>(]*+>)*+>)*+>)?+"
_JS_EXPORT = r"(?:(?:export|default|declare|abstract|async)\s+)*+"
_JS_MODIFIER = r"(?:(?:public|private|protected|static|override|abstract|async|readonly|get|set)\s+)"
_JS_FUNCTION = r"(?:async\s*)?(?:function\b|(?:\(.*\)(?::.*)?|\w+)\s*=>)"

PYTHON = Language(
    "python",
    (r"\s*+(?:async\s+)?(?:def|class)\s+(\w+)\s*[(:\[]", r"(?:type\s+)?(\w++)\s*(?::[^=]+)?=(?!=)"),
    "file",
    "#",
    "tree_sitter_python.language",
)
JAVASCRIPT = Language(
    "javascript",
    (
        rf"\s*+{_JS_EXPORT}(?:function[\s*]+|(?:class|interface|(?:const\s+)?enum)\s+)\$?(\w+)",
        rf"\s*+{_JS_EXPORT}type\s+(\w+)\s*[<=]",
        rf"{_JS_EXPORT}(?:const|let|var)\s+\$?(\w++)(?!.*\brequire\()",
        rf"\s*+(?:(?:const|let|var)\s+|{_JS_MODIFIER}*+)(?:\w+\.)*[#$]?(\w+)\s*[=:]\s*{_JS_FUNCTION}",
        rf"\s++{_JS_MODIFIER}++[*#$]?(\w+)\s*[<(]",
        rf"\s++(?!{_STATEMENT}|function\b)[*#$]?(\w+)\??(?:<.*>)?\((?!.*\bfunction\b).*\)(?:\s*\{{\s*\}}?$|: \S)",
    ),
    "file",
    grammar="tree_sitter_javascript.language",
)
GO = Language(
    "go",
    (
        r"func\s*(?:\([^)]*\)\s*)?(\w+)",
        r"(?:type|var|const)\s+(\w+)",
        r"\t([A-Z]\w*)(?: +\w+)? += ",
        r"\t(?!return|func|if)(\w+)\((?:\w+ [\w*\[.]|\) [\w(*\[])",
    ),
    "directory",
    grammar="tree_sitter_go.language",
)
_JAVA_DECLARATIONS = (
    r"\s*+(?:@?\w++\s++)*?@?(?:class|interface|enum|record(?:\s+(?:class|struct))?|struct)\s+([A-Z]\w*)",
    rf"\s*+(?!{_STATEMENT})(?:(?:[\w@.]++|(?=<)){_GENERICS}[\[\]?]*+\s++)+(?<!new )(\w+)(?:<[^(]*>)?\s?\(",
    r"\s*+(?:\w++\s++)*?(?:static|const)\s[^=(]*\s(\w+)\s*=",
    r"\s*+(?:public|internal|protected)\s[^=(]*\s(\w+)\s*(?:\{\s*get|=>)",
)
JAVA = Language("jvm", _JAVA_DECLARATIONS, "program", grammar="tree_sitter_java.language")
RUST = Language(
    "rust",
    (
        r'\s*+(?:pub(?:\([^)]*\))?\s+)?(?:(?:async|unsafe|default|extern(?:\s+"\w+")?|const(?=\s+(?:fn|unsafe)\b))\s+)*+'
        r"(?:fn|struct|enum|union|trait|type|const|static(?:\s+mut)?|macro_rules!)\s+(\w+)",
    ),
    "file",
    grammar="tree_sitter_rust.language",
)
RUBY = Language(
    "ruby",
    (
        r"\s*+(?:\w+\s+)?def\s+(?:self\.)?(\w+)",
        r"\s*+(?:class|module)\s+(?:\w+::)*(\w+)",
        r"\s*+([A-Z]\w*)\s*=(?![=>~])",
    ),
    "program",
    "#",
    "tree_sitter_ruby.language",
)
C = Language(
    "c",
    (
        r"\s*+#\s*define\s+(\w+)",
        r"\s*+(?:typedef\s+)?(?:struct|union|enum(?:\s+class)?|class)\s+(?:[A-Z_]+\s+)?(\w+)\s*(?:[{:]|final\b|$)",
        r"typedef\s[^(]*(?:\(\s*\*\s*(?=\w+\))|\b(?=\w+;))(\w+)",
        r"\}\s*(\w+);",
        r"\s*+using\s+(\w+)\s*=",
        rf"\s*+(?!{_STATEMENT})(?:\w[\w:]*+{_GENERICS}[\s*&]++)+(?:\w+::)*(\w+)\s?\(",
        r"(?:\w+::)*([a-z]\w*|(?<=::)\w+)\s?\([^;]*$",
    ),
    "program",
    grammar="tree_sitter_c.language",
)

_KEYWORD_DECLARATIONS = (
    r"\s*+(?:[\w@]++\s++)*?(?:fun|func|function|def|defp|fn|sub)\s+(?:<[^(]*>\s*)?(?:\w+[.:])?(\w+)",
    r"\s*+(?:[\w@]++\s++)*?(?:class|interface|trait|struct|enum|object|protocol)\s+([A-Z]\w*)",
)


def _without_grammar(family: str, comment: str = "//") -> Language:
    return Language(family, _KEYWORD_DECLARATIONS, "program", comment)


_SUFFIXES = {
    PYTHON: ".py .pyi",
    JAVASCRIPT: ".js .jsx .mjs .cjs",
    replace(JAVASCRIPT, grammar="tree_sitter_typescript.language_typescript"): ".ts .mts .cts",
    replace(JAVASCRIPT, grammar="tree_sitter_typescript.language_tsx"): ".tsx",
    replace(JAVASCRIPT, grammar=None): ".vue .svelte .astro",
    GO: ".go",
    JAVA: ".java",
    replace(JAVA, family="c#", grammar="tree_sitter_c_sharp.language"): ".cs",
    RUST: ".rs",
    RUBY: ".rb .rake",
    C: ".c",
    # A header may hold either language, and the C++ grammar reads both.
    replace(C, grammar="tree_sitter_cpp.language"): ".h .cc .cpp .cxx .hh .hpp .hxx",
    _without_grammar("jvm"): ".kt .scala .groovy",
    _without_grammar("php"): ".php",
    _without_grammar("swift"): ".swift",
    _without_grammar("elixir", "#"): ".ex .exs",
    _without_grammar("lua", "--"): ".lua",
}
_BY_SUFFIX = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(path[path.rfind(".") :])


def suffixes_of(family: str) -> list[str]:
    return [suffix for suffix, language in _BY_SUFFIX.items() if language.family == family]
