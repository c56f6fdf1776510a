import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.change.git import Git
from reviewer.change.trees import DirectoryTree, GitTree
from reviewer.config.load import config_in_tree, parse_config
from reviewer.config.reviewers import DEFAULT_MODELS
from reviewer.config.settings import CONFIG_PATH, Config
from reviewer.errors import InputError
from tests.secret_samples import TOKENS, noise

TWIN = ".github/reviewer/config.yml"
OPENAI = "reviewers:\n  - provider: openai\n"


def parse(text):
    return parse_config(text, "c.yaml")


def find_config(tree, path=None):
    config, source = config_in_tree(tree, path)
    return config, source.path


def refusal(text):
    with pytest.raises(InputError) as caught:
        parse(text)
    return str(caught.value)


@pytest.mark.parametrize(
    "text",
    ["", "\n", "# nothing yet\n", "---\n", "{}", "\ufeff", "gate:\nreviewers:\nexclude: ~\ngithub:\n  comments:\n"],
)
def test_an_empty_file_or_section_gives_the_defaults(text):
    assert parse(text) == Config()


def test_name_and_model_have_defaults():
    (reviewer,) = parse(OPENAI).reviewers
    assert (reviewer.name, reviewer.model) == ("openai", DEFAULT_MODELS["openai"])


def test_choices_take_any_letter_case():
    text = "reviewers:\n- {provider: OpenAI, effort: None, lenses: [Security]}\ngate: {priority: p0, mode: SCORE}"
    assert parse(text) == parse(text.lower().replace("p0", "P0"))
    assert parse(text).gate.priority == "P0"


def test_lenses_have_one_order():
    (reviewer,) = parse(OPENAI + "    lenses: [reliability, security, security]").reviewers
    assert reviewer.lenses == ("security", "reliability")


def test_a_value_is_read_as_its_settings_type_and_not_by_yamls_guess():
    config = parse(OPENAI + '    name: no\n    model: 4.10\nvalidator: {enabled: "false"}\nchunk: {max_bytes: 010_000}')
    assert (config.reviewers[0].name, config.reviewers[0].model) == ("no", "4.10")
    assert (config.validator.enabled, config.chunk.max_bytes) == (False, 10_000)


def test_anchors_and_merge_keys():
    config = parse("reviewers:\n- &one {provider: openai, name: a, model: m}\n- {name: b, <<: *one}")
    assert [(reviewer.name, reviewer.model) for reviewer in config.reviewers] == [("a", "m"), ("b", "m")]


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("gate:\n  scroe: 5", "2: gate.scroe: unknown key; did you mean score?"),
        ("\r\n\r\nGate:\r\n", "3: Gate: unknown key; did you mean gate?"),
        ("quorum: 2", "1: quorum: unknown key; did you mean gate.quorum?"),
        ("gate:\n  exclude: [a]", "2: gate.exclude: unknown key; did you mean the top-level exclude?"),
        ("ignore: [docs]", "1: ignore: unknown key; did you mean exclude?"),
        ("budget:\n  max-minutes: 5", "2: budget.max-minutes: unknown key; did you mean max_minutes?"),
        ("chunk:\n  zzz:", "2: chunk.zzz: unknown key; the keys here are: max_bytes"),
        ("gate:\n  mode: scroe", "2: gate.mode: must be one of: findings, score; did you mean score for scroe?"),
        (OPENAI + "    lenses:\n    - security\n    - perfomance", "5: reviewers[0].lenses[1]: must be one of"),
        (OPENAI + "    lenses: []", "3: reviewers[0].lenses: must not be empty"),
        (OPENAI + "  - name: b", "3: reviewers[1].provider: this key is required"),
        (OPENAI + "  - provider: openai", "3: reviewers[1].name: two reviewers are called openai"),
        (OPENAI + "    name: Static", "3: reviewers[0].name: static is the built-in"),
        (OPENAI + "    name: my reviewer", "3: reviewers[0].name: must be at most 40 of A-Z"),
        (OPENAI + "    base_url: localhost:8000", "3: reviewers[0].base_url: must be an http or https address"),
        (OPENAI + "    base_url: http://localhost:port", "3: reviewers[0].base_url: must be an http or https"),
        (OPENAI + "    api_key_env: $KEY", "3: reviewers[0].api_key_env: must be the name of"),
        (OPENAI + "    context_tokens: 9\n    max_output_tokens: 9", "4: reviewers[0].max_output_tokens: must be less"),
        (OPENAI + "gate:\n  quorum: 2", "4: gate.quorum: can never be met"),
        (OPENAI + "  - {provider: gemini, lenses: [security]}\ngate: {quorum: 2}", "4: gate.quorum: can never be met"),
        ("reviewers:\n- {provider: openai-compatible, model: m}", "2: reviewers[0].base_url: openai-compatible needs"),
        ("reviewers:\n- {provider: openai-compatible, base_url: 'http://h'}", "2: reviewers[0].model: openai-comp"),
        ("reviewers: [openai]", "1: reviewers[0]: must be 'key: value' pairs, with keys from: provider,"),
        ("- a", "1: the config: must be 'key: value' pairs"),
        ("exclude: docs/", "1: exclude: must be a list"),
        ("exclude:\n- docs/\n- (((", "3: exclude[1]: the pattern '(((' looks like a regular expression"),
        ("instructions:\n- {text: a, paths: ['[a']}", "2: instructions[0].paths[0]: '[a' is not a valid"),
        ("gate: {score: 11}", "1: gate.score: must be less than or equal to 10"),
        ("gate:\n  score: 7,5", "2: gate.score: must be a number"),
        ("gate: {score: nan}", "1: gate.score: must be a finite number"),
        ("gate: {quorum: true}", "1: gate.quorum: must be a whole number"),
        ("validator: {enabled: maybe}", "1: validator.enabled: must be true or false"),
        ("gate: {score: 5}\nchunk:\ngate: {score: 9}", "3: the key 'gate' is already on line 1"),
        ("gate: {score: 5}\n---\ngate: {score: 9}", "3: a second YAML document"),
        ("gate:\n  <<: 1", "2: << takes an alias"),
        ("gate:\n  score: {{ a }}", "2: a key must be a word"),
        ("gate:\n  \x1bscore: 5", "2: remove the control character U+001B"),
        ("exclude: [a\ngate: 2\n\n", "1: not valid YAML"),
    ],
)
def test_an_error_gives_file_line_key_and_fix_once(text, start):
    message = refusal(text)
    assert message.startswith(f"c.yaml:{start}")
    assert "\n" not in message


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("exclude:\n- *.snap", "in quotes"),
        ("exclude:\n- *snap", "in quotes"),
        ("exclude:\n- !vendor/**", "in quotes"),
        ("exclude:\n- !!python/name:os.getcwd", "in quotes"),
        ("\n```yaml\ngate:\n```", "remove the ```"),
        ("gate:\xa0a\nchunk: b", "no-break spaces"),
        ("gate:\n\tscore: 5", "spaces, not tabs"),
        ("reviewers:\n- provider: Bedrock", "bedrock is a value of platform"),
        ("reviewers:\n- {provider: openai, headers: [a]}", "must be 'name: value' pairs"),
        ("reviewers:\n- provider: ollama", "did you mean openai-compatible"),
    ],
)
def test_common_slips_get_their_own_advice(text, advice):
    assert refusal(text).startswith("c.yaml:2: ")
    assert advice in refusal(text)


def test_errors_come_in_the_order_of_the_file_and_are_capped():
    lines = refusal("".join(f"key{number}: 1\n" for number in range(12)) + "gate: {score: 0}").split("\n")
    assert [line.split(":")[1] for line in lines[:-1]] == [str(number) for number in range(1, 11)]
    assert lines[-1] == "and 3 more"


@pytest.mark.parametrize("key", [TOKENS[0][1], TOKENS[3][1], "gsk_" + noise(52), "a" + noise(31, "0123456789abcdef")])
@pytest.mark.parametrize(
    "line",
    [
        *("api_key_env: KEY", "api_key: KEY", "KEY: 1", "effort: KEY", "api_key_env: 'KEY"),
        *("base_url: https://me:KEY@example.com/v1", "base_url: https://example.com/v1?key=KEY"),
    ],
)
def test_a_pasted_key_is_refused_and_not_repeated(line, key):
    assert key[8:20] not in refusal(f"{OPENAI}    {line.replace('KEY', key)}")


def test_limits():
    assert "larger than 1 MB" in refusal("#" * 1_000_001)
    assert "20 levels" in refusal("exclude: " + "[" * 30 + "]" * 30)
    assert "nest" in refusal("exclude: " + "[" * 100_000)
    assert "20,000 values" in refusal("exclude: [" + "a," * 30_000 + "]")
    doubling = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
    assert "aliases counted" in refusal(doubling)
    assert "aliases counted" in refusal(f"a: &a {'x' * 600_000}\nb: *a")
    assert "no anchor" in refusal("a: &a [*a]")
    assert len(parse(f"instructions:\n- text: {'x' * 900_000}").instructions[0].text) == 900_000


PIECES = [
    *Config.model_fields,
    "provider",
    "lenses",
    "openai",
    "price",
    "1",
    ": ",
    ":\n  ",
    "\n",
    "- ",
    *"[]{},'&*!<?|",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=16).map("".join))
def test_any_text_gives_a_config_or_an_input_error(text):
    with contextlib.suppress(InputError):
        assert isinstance(parse(text), Config)


@pytest.fixture(params=["commit", "directory"])
def tree_with(request, repo):
    def make(files):
        commit = repo.commit(files)
        return GitTree(Git(repo.path), commit) if request.param == "commit" else DirectoryTree(repo.path)

    return make


def test_no_file_gives_the_defaults(tree_with):
    assert find_config(tree_with({"a.py": ""})) == (Config(), CONFIG_PATH)


@pytest.mark.parametrize(("path", "named"), [(CONFIG_PATH, None), (TWIN, None), ("ci/r.yaml", "./ci/r.yaml")])
def test_the_file_is_found_and_decoded(tree_with, path, named):
    config, found = find_config(tree_with({path: "gate:\r\n  score: 5\r\n".encode("utf-16")}), named)
    assert (config.gate.score, found) == (5, path)


def test_a_named_file_must_exist(tree_with):
    with pytest.raises(InputError, match=r"ci/r\.yaml does not exist"):
        find_config(tree_with({CONFIG_PATH: ""}), "ci/r.yaml")


def test_two_spellings_at_once_are_refused(tree_with):
    with pytest.raises(InputError, match="Keep one"):
        find_config(tree_with({CONFIG_PATH: "", TWIN: ""}))


@pytest.mark.parametrize("content", [bytes(range(256)), b"# padding\n" * 1_100_000], ids=["binary", "huge"])
def test_an_unreadable_file_never_gives_the_defaults(tree_with, content):
    with pytest.raises(InputError, match="1 MB"):
        find_config(tree_with({CONFIG_PATH: content}))


def test_a_symlink_never_gives_the_defaults(tree_with, repo):
    (repo.path / CONFIG_PATH).parent.mkdir(parents=True)
    (repo.path / CONFIG_PATH).symlink_to("../../shared.yaml")
    with pytest.raises(InputError, match="symlink"):
        find_config(tree_with({"shared.yaml": "gate: {score: 5}"}))
