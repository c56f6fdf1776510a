"""What is known about each programming language. A declaration is also known by a pattern, as removed lines and
search results are single lines, which no parser can read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

# A longer line is minified code or data: it is never taken for a declaration or a caller.
LONGEST_LINE = 400


@dataclass(frozen=True, eq=False)
class Language:
    family: str  # languages of one family call each other
    declarations: tuple[str, ...]  # each has one group, the declared name
    # Where a name is visible without an import: in its file, in its directory, or in the whole program.
    scope: Literal["file", "directory", "program"]
    comment: str = "//"
    grammar: str | None = None  # "module.function" of a tree-sitter wheel
    # The grammar's node types.
    functions: str = ""
    types: str = ""
    values: str = ""

    def declared(self, line: str) -> str | None:
        """The function, type or constant that the line declares."""
        found = self._declaration.match(line) if len(line) <= LONGEST_LINE else None
        return found[found.lastindex or 0] if found else None

    def declared_in(self, lines: Iterable[str]) -> list[tuple[str, str]]:
        """Each declared name with its line, and much faster than asking line by line."""
        matches = map(self._declaration.match, [line for line in lines if len(line) <= LONGEST_LINE])
        return [(found[found.lastindex or 0], found.string) for found in matches if found]

    @cached_property
    def _declaration(self) -> re.Pattern[str]:
        return re.compile("|".join(self.declarations))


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
    functions="function_definition",
    types="class_definition",
    values="assignment type_alias_statement",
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
    functions="function_declaration generator_function_declaration method_definition arrow_function "
    "function_expression generator_function function_signature method_signature abstract_method_signature",
    types="class_declaration abstract_class_declaration interface_declaration enum_declaration type_alias_declaration",
    values="variable_declarator",
)
GO = Language(
    "go",
    (
        r"func\s*(?:\([^)]*\)\s*)?(\w+)",
        r"(?:type|var|const)\s+(\w+)",
        r"\t(?!return|func|if)(\w+)\((?:\w+ [\w*\[.]|\) [\w(*\[])",
    ),
    "directory",
    grammar="tree_sitter_go.language",
    functions="function_declaration method_declaration method_elem func_literal",
    types="type_spec type_alias",
    values="const_spec var_spec",
)
_JAVA_DECLARATIONS = (
    r"\s*+(?:@?\w++\s++)*?@?(?:class|interface|enum|record(?:\s+(?:class|struct))?|struct)\s+([A-Z]\w*)",
    rf"\s*+(?!{_STATEMENT})(?:(?:[\w@.]++|(?=<)){_GENERICS}[\[\]?]*+\s++)+(?<!new )(\w+)(?:<[^(]*>)?\s?\(",
    r"\s*+(?:\w++\s++)*?(?:static|const)\s[^=(]*\s(\w+)\s*=",
    r"\s*+(?:public|internal|protected)\s[^=(]*\s(\w+)\s*(?:\{\s*get|=>)",
)
JAVA = Language(
    "jvm",
    _JAVA_DECLARATIONS,
    "directory",
    grammar="tree_sitter_java.language",
    functions="method_declaration constructor_declaration compact_constructor_declaration lambda_expression",
    types="class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
    values="field_declaration constant_declaration",
)
C_SHARP = Language(
    "c#",
    _JAVA_DECLARATIONS,
    "directory",
    grammar="tree_sitter_c_sharp.language",
    functions="method_declaration constructor_declaration destructor_declaration operator_declaration "
    "local_function_statement property_declaration indexer_declaration delegate_declaration lambda_expression",
    types="class_declaration interface_declaration enum_declaration record_declaration struct_declaration",
    values="field_declaration",
)
RUST = Language(
    "rust",
    (
        r'\s*+(?:pub(?:\([^)]*\))?\s+)?(?:(?:async|unsafe|default|extern(?:\s+"\w+")?|const(?=\s+(?:fn|unsafe)\b))\s+)*+'
        r"(?:fn|struct|enum|union|trait|type|const|static(?:\s+mut)?|macro_rules!)\s+(\w+)",
    ),
    "file",
    grammar="tree_sitter_rust.language",
    functions="function_item function_signature_item macro_definition",
    types="struct_item enum_item union_item trait_item impl_item type_item",
    values="const_item static_item",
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
    functions="method singleton_method do_block",
    types="class module",
    values="assignment",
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
    functions="function_definition function_declarator preproc_function_def",
    types="struct_specifier union_specifier enum_specifier class_specifier type_definition alias_declaration",
    values="preproc_def init_declarator",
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
    C_SHARP: ".cs",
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
