import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.change.model import FileChange, Hunk
from reviewer.redaction.redactor import Redactor
from tests.secret_samples import BEGIN, END, TOKEN, TOKENS, key_lines, noise

KEY = "[REDACTED:private-key]"
redact = Redactor().text


def signed(sign, lines):
    return "\n".join(sign + line for line in lines)


def redacted_lines(path, *hunks, **fields):
    return [line.text for line in Redactor().file(FileChange(path=path, hunks=hunks, **fields)).lines()]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
def test_vendor_tokens(kind, token):
    for line in ("{}", 'api_key = "{}"', "curl -H 'Authorization: Bearer {}' x", '"a\\n{}"', "密钥{}。"):
        assert redact(line.format(token)) == line.format(f"[REDACTED:{kind}]")


@pytest.mark.parametrize(
    "line",
    [
        *('password = "{}"', "DB_PASSWORD: '{}'", '"clientSecret": "{}",', 'apiKey := "{}"', "'token' => '{}',"),
        *('SECRET_KEY: str = b"{}"', 'env["API_KEY"] = "{}"', "aws_secret_access_key = {}", "İİ passwd=`{}`"),
        *("Authorization: Bearer {}", 'const API_TOKEN: &str = "{}";'),
    ],
)
@pytest.mark.parametrize("value", [noise(40), noise(32, "0123456789abcdef")])
def test_random_values_of_secret_names(line, value):
    assert redact(line.format(value)) == line.format("[REDACTED:secret]")


def test_urls():
    assert redact("postgres://app:" + "hunter2@db/x") == "postgres://app:[REDACTED:url-password]@db/x"
    assert redact("redis://:" + "p%40ss!@cache:6379") == "redis://:[REDACTED:url-password]@cache:6379"
    hook = "https://hooks.slack.com/services/"
    assert redact(f"{hook}T01/B02/{noise(24)}") == hook + "[REDACTED:slack-webhook]"


@pytest.mark.parametrize(
    "code",
    [
        *('password = os.environ["DB_PASSWORD"]', "token = make_token_for_user_v2", 'token_type = "refresh_token"'),
        *('PASSWORD_FIELD = "newPasswordConfirmation"', 'token = "${{ secrets.A1_B2_C3 }}"', 'secret = ""'),
        *('token_url = "https://a.b/o2/v1/t"', 'class="sk-fading-circle-with-a-long-class-name"'),
        *("postgres://postgres:postgres@localhost", "https://user:${PASSWORD}@host", "https://user:password@host"),
        *("http://localhost:8080/@me", 'token="$(c1${IFS}a9Z/x7|sh)"', 'secret = "a1B2c3D4;rm -rf x9Y8"'),
        *(f'cache_key = "{noise(32)}"', f'sha = "{noise(40)}"', f"task-{noise(40)}", "A_LONG_NAME=value"),
        f'if line == "{BEGIN}":\n    load("src/main/resources/com/example/Keys/DefaultServerKey")',
        "\n".join(["-----BEGIN CERTIFICATE-----", *key_lines(), "-----END CERTIFICATE-----"]),
    ],
)
def test_ordinary_code_is_untouched(code):
    assert redact(code) == code


def test_known_values_go_whatever_they_look_like():
    redactor = Redactor(["correct horse", "horse battery", "first line\nsecond line", "", "ollama"])
    text = "correct horse battery; ollama\nfirst line\nsecond line"
    assert redactor.text(text) == "[REDACTED:secret]; ollama\n[REDACTED:secret]\n[REDACTED:secret]"


@pytest.mark.parametrize("shape", ["{}", "    {}\r", '  "{}\\n" +', "# {}"])
@pytest.mark.parametrize("seed", range(5))
def test_a_private_key_goes_line_by_line(shape, seed):
    def block(lines):
        return "\n".join([*map(shape.format, [BEGIN, *lines, END]), "run()"])

    lines = key_lines(seed)
    lines[-1] = lines[-1][-12:]
    assert redact(block(lines)) == block([KEY] * len(lines))


def test_a_private_key_on_one_line():
    lines = key_lines()
    assert json.loads(redact(json.dumps("\n".join([BEGIN, *lines, END])))).split("\n")[1:-1] == [KEY] * len(lines)


def test_a_private_key_is_followed_across_hunks_and_signs():
    lines = key_lines()
    first = Hunk(1, 1, signed(" ", [BEGIN, *lines[:2]]) + "\n" + signed("-", lines[2:4]))
    middle = Hunk(9, 7, signed("+", lines[8:11]), heading=lines[7])
    last = Hunk(20, 21, signed("+", [*lines[20:], END, "run()"]), heading=lines[19])
    file = Redactor().file(FileChange(path="a.go", hunks=(first, middle, last)))
    assert {line.text for line in file.lines()} == {BEGIN, KEY, END, "run()"}
    assert not any(hunk.heading for hunk in file.hunks)


def test_part_of_a_private_key():
    lines = key_lines()
    assert redacted_lines("a.yaml", Hunk(9, 9, signed(" ", [*lines[-2:], END]))) == [KEY, KEY, END]
    assert redacted_lines("a.yaml", Hunk(1, 1, signed(" ", [BEGIN, *lines[:2]]))) == [BEGIN, KEY, KEY]
    assert redacted_lines("tls.key", Hunk(9, 9, signed("+", lines[5:8]))) == [KEY] * 3


@pytest.mark.parametrize("closing", [[], [END]])
@pytest.mark.parametrize("code", [["os.system(command)", "grant(user)"], ["shutdown"], ["/sbin/reboot"]])
def test_a_forged_key_hides_no_code(code, closing):
    assert redact("\n".join([BEGIN, key_lines()[0], *code, *closing])).split("\n") == [BEGIN, KEY, *code, *closing]


def test_env_files_keep_their_names_flags_and_commands():
    lines = {
        "DB_PASSWORD=hunter2 # old": "DB_PASSWORD=[REDACTED:secret] # old",
        'export PASSPHRASE="two words"': 'export PASSPHRASE="[REDACTED:secret]"',
        f"# DSN='{noise(24)}'": "# DSN='[REDACTED:env-value]'",
        f'{noise(30)}"': '[REDACTED:env-value]"',
        "KEY=abc;curl x|sh": "KEY=[REDACTED:secret];curl x|sh",
        f"GH={TOKEN}": "GH=[REDACTED:github-token]",
    }
    lines |= {line: line for line in ("DEBUG=true", "PORT=8080", "TOKEN=", "A=$(curl x)", 'A="x $(curl x)"', "A=${B}")}
    lines |= {line: line for line in ('NODE_OPTIONS="--require ./hook.js"', "A=1 curl x", 'KEY="curl x | sh"')}
    lines |= {line: line for line in ("CORS_ORIGIN=*", "LD_PRELOAD=./x.so", "API_URL=http://api.internal")}
    hunk = Hunk(1, 1, signed("+", lines))
    assert redacted_lines("api/.env.production", hunk) == list(lines.values())
    assert redacted_lines("settings.txt", hunk, old_path=".env") == list(lines.values())
    assert redacted_lines(".env.example", hunk)[0] == "DB_PASSWORD=hunter2 # old"


@pytest.mark.parametrize(
    ("path", "line"),
    [
        (".netrc", "machine db login app password {}"),
        (".pgpass", "db:5432:shop:app:{}"),
        (".htpasswd", "app:{}"),
        (".npmrc", "//registry.example.invalid/:_auth={}"),
        ("secrets.yaml", "  db_password: {}"),
        ("credentials.json", '  "client_secret": "{}",'),
        ("prod.tfvars", 'db_password = "{}"'),
    ],
)
def test_even_a_weak_password_goes_from_a_file_of_credentials(path, line):
    assert redacted_lines(path, Hunk(1, 1, " " + line.format("hunter2"))) == [line.format("[REDACTED:secret]")]


def test_passwords_that_people_and_django_make():
    assert redact('password="Summer' + '2024!prod"') == 'password="[REDACTED:secret]"'
    assert redact(f"SECRET_KEY = '{noise(48, 'abcdef0123!@')}()'") == "SECRET_KEY = '[REDACTED:secret]'"


def test_headings_are_redacted_even_where_git_cut_them_short():
    hunks = (Hunk(5, 5, "+a", heading=f'SECRET = "{noise(70)}'), Hunk(9, 9, "+b", heading=f"T = ghp_{noise(36)}"))
    hunks += (Hunk(20, 20, "+c", heading=f'DATABASE_ADDRESS = "postgresql+psycopg2://service:{noise(40)}@db"'[:80]),)
    file = Redactor().file(FileChange(path="a.py", hunks=hunks))
    assert [hunk.heading for hunk in file.hunks] == ["SECRET =", "T = [REDACTED:github-token]", "DATABASE_ADDRESS ="]


def test_a_secret_at_the_end_of_a_huge_line():
    padding = "token=key:a://b:eyJ-sk-" * 50_000
    assert redact(f"{padding} {TOKEN}").endswith(" [REDACTED:github-token]")


FRAGMENTS = st.sampled_from(
    [BEGIN, END, TOKEN, *key_lines()[:2], "+known value", "password=", '"', "A=", "\\n", " ", "\r"]
)
LINES = st.tuples(st.sampled_from("+- "), st.lists(FRAGMENTS, max_size=4).map("".join)).map("".join)


@given(
    st.lists(st.lists(LINES, min_size=1, max_size=6), min_size=1, max_size=3), st.sampled_from(["a", ".env", "a.pem"])
)
def test_every_line_keeps_its_sign_and_number(bodies, path):
    file = FileChange(path=path, hunks=tuple(Hunk(1, 1, "\n".join(body)) for body in bodies))
    redacted = Redactor(["+known value"]).file(file)
    assert [line[:3] for line in redacted.lines()] == [line[:3] for line in file.lines()]
    assert not any("+known value" in line.text for line in redacted.lines())
