"""What the static reviewer reports, and how gravely.

A rule blocks alone only where it is almost never wrong. Patterns that are often harmless are P2, and style is absent.
"""

from typing import NamedTuple

from reviewer.terms import Lens, Priority


class StaticRule(NamedTuple):
    title: str
    category: Lens
    priority: Priority
    severity: float
    confidence: float
    impact: str
    remediation: str

    def doubted(self) -> "StaticRule":
        """For a place where the pattern is often deliberate: still shown, never blocking."""
        return self._replace(priority="P2", severity=min(self.severity, 5), confidence=min(self.confidence, 5))


class Hit(NamedTuple):
    rule: StaticRule
    line: int
    description: str


# fmt: off
CREDENTIAL = StaticRule(
    "Credential committed to the repository", "security", "P0", 9.5, 9,
    "Anyone who can read the repository or its history can use it.",
    "Revoke it, since history keeps it, and read the new one from the environment or a secret store.",
)
CONFLICT = StaticRule(
    "Unresolved merge conflict", "correctness", "P1", 8.5, 10,
    "The file holds git's markers and both sides of the conflict, so it will not parse or run as intended.",
    "Resolve the conflict and remove the marker lines.",
)
BIDIRECTIONAL = StaticRule(
    "Hidden character that reorders the text", "security", "P1", 8.5, 9,
    "What a person sees in the diff can differ from what the compiler reads (CVE-2021-42574).",
    "Remove the character, or write it as an escape sequence.",
)

SYNTAX_ERROR = "invalid-syntax"  # ruff always reports it, and does not accept it as a selection
_RUFF = {
    SYNTAX_ERROR: StaticRule(
        "Syntax error", "correctness", "P1", 8, 7,
        "Python cannot import or run this file.",
        "Correct the syntax.",
    ),
    "F404 F622 F701 F702 F704 F706 F707 PLE0115 PLE0117 PLE0118 PLE1142": StaticRule(
        "Statement that is not allowed here", "correctness", "P1", 8, 7,
        "Python refuses the file with a SyntaxError.",
        "Move the statement to where it is allowed, or remove it.",
    ),
    "F821 F823": StaticRule(
        "Undefined name", "correctness", "P1", 8, 9,
        "The line raises NameError when it runs.",
        "Correct the spelling, or define or import the name before this line.",
    ),
    "F501 F502 F503 F505 F506 F507 F508 F509 F521 F524 F525 PLE1300 PLE1307": StaticRule(
        "Format string does not fit its arguments", "correctness", "P1", 7.5, 9.5,
        "The line raises an exception when it runs.",
        "Give each placeholder exactly one argument of its type.",
    ),
    "PLE1205 PLE1206": StaticRule(
        "Log message does not fit its arguments", "reliability", "P2", 4.5, 8,
        "The message is lost, and logging prints a traceback in its place.",
        "Give each placeholder exactly one argument.",
    ),
    "B016 B030 F901 PLE1132": StaticRule(
        "Statement that raises TypeError", "correctness", "P1", 7, 8,
        "When it is reached, Python raises TypeError in place of what was intended.",
        "Correct the statement as the description says.",
    ),
    "F631 F634": StaticRule(
        "Condition is a tuple, so it is always true", "correctness", "P2", 6, 9,
        "The check can never fail.",
        "Remove the stray comma or the parentheses around it.",
    ),
    "F632": StaticRule(
        "Literal compared by identity", "correctness", "P2", 6, 9,
        "Equal values can be different objects, so the comparison fails for some inputs.",
        "Compare with == or !=.",
    ),
    "F601": StaticRule(
        "Dictionary repeats a key", "correctness", "P2", 5, 8,
        "The earlier value is silently lost.",
        "Rename or remove one of the entries.",
    ),
    "B002 B032 PLW0133": StaticRule(
        "Statement has no effect", "correctness", "P2", 6, 8,
        "The increment, assignment or raise that it looks like never happens.",
        "Write += 1, = or raise, whichever was meant.",
    ),
    "B006": StaticRule(
        "Mutable default argument", "correctness", "P2", 6, 7,
        "All calls share the one default, so what one call adds to it shows in the next.",
        "Default to None and create the value inside the function.",
    ),
    "B012": StaticRule(
        "Jump out of a finally block", "reliability", "P2", 6, 8,
        "Any exception in flight is silently discarded.",
        "Move the return, break or continue after the try statement.",
    ),
    "B025 B029": StaticRule(
        "Exception handler never runs", "reliability", "P2", 5, 9,
        "The error that it was written for is handled elsewhere, or not at all.",
        "Name the exception that this handler is for.",
    ),
    "ASYNC210 ASYNC212 ASYNC251": StaticRule(
        "Blocking call in an async function", "performance", "P2", 6, 8,
        "Every other task on the event loop waits until it returns.",
        "Await the async equivalent, or move the call to asyncio.to_thread.",
    ),
    "S113": StaticRule(
        "HTTP request without a timeout", "reliability", "P2", 5, 7,
        "A server that stops answering hangs the caller for ever.",
        "Pass timeout=, in seconds.",
    ),
    "S608": StaticRule(
        "SQL built from strings", "security", "P1", 8.5, 6,
        "If a user controls one of the values, they can read or change other data (CWE-89).",
        "Pass the values as query parameters.",
    ),
    "S602 S605": StaticRule(
        "Shell command built from variables", "security", "P1", 8.5, 7,
        "If a user controls one of the values, they can run commands of their own (CWE-78).",
        "Pass a list of arguments to subprocess.run, with no shell.",
    ),
    "S307": StaticRule(
        "Text evaluated as code", "security", "P1", 8.5, 6,
        "If a user controls the text, they can run code of their own (CWE-95).",
        "Parse it with json.loads or ast.literal_eval.",
    ),
    "S506": StaticRule(
        "YAML read with an unsafe loader", "security", "P1", 8, 6,
        "A crafted document can construct Python objects and run code (CWE-502).",
        "Use yaml.safe_load.",
    ),
    "S301": StaticRule(
        "Data unpickled", "security", "P2", 6.5, 4,
        "If anyone else can write the data, they can run code of their own (CWE-502).",
        "Use JSON for data that comes from outside the program.",
    ),
    "S323 S501 S507": StaticRule(
        "Server's identity is not verified", "security", "P1", 7.5, 8,
        "Anyone on the network path can read and alter the traffic (CWE-295).",
        "Keep verification on, and supply the certificate or host key to trust.",
    ),
    "S201": StaticRule(
        "Flask's debugger is on", "security", "P2", 6.5, 6,
        "Whoever can reach the server gets tracebacks and a Python console (CWE-489).",
        "Take the debug setting from the environment.",
    ),
    "S202": StaticRule(
        "Archive extracted without a filter", "security", "P2", 6.5, 6,
        "Before Python 3.14, a crafted archive can write outside the target folder (CWE-22).",
        'Pass filter="data".',
    ),
    "S304 S305 S505": StaticRule(
        "Weak encryption", "security", "P2", 6, 7,
        "This cipher, mode or key size can be broken (CWE-327).",
        "Use AES-GCM or ChaCha20-Poly1305, and RSA keys of at least 2,048 bits.",
    ),
}
# fmt: on
RUFF_RULES = {code: rule for codes, rule in _RUFF.items() for code in codes.split()}
