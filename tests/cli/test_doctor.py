CONFIG = ".github/reviewer/config.yaml"


def test_all_is_well_and_nothing_is_spent(command, vendors):
    result = command("doctor", environ=vendors.environ)
    assert (result.code, [line[:2] for line in result.out.splitlines()], vendors.calls) == (0, ["ok"] * 4, [])


def test_each_fault_is_named_with_its_fix(command, repo, vendors):
    repo.write({CONFIG: "reviewers: [{provider: anthropic}, {provider: openai, model: gpt-5}, {provider: gemini}]"})
    result = command("doctor", environ=vendors.environ_for("openai") | {"ANTHROPIC_API_KEY": "wrong-key-123"})
    config, anthropic, openai, gemini = result.out.splitlines()
    assert (result.code, config) == (2, f"ok    config: {CONFIG} is valid")
    assert "ANTHROPIC_API_KEY" in anthropic
    assert "gpt-5" in openai
    assert gemini == "FAIL  gemini: no key: set GEMINI_API_KEY"
    assert "wrong-key-123" not in result.out


def test_the_config_in_the_working_tree_is_the_one_checked(command, repo):
    repo.write({CONFIG: "gate:\n  scor: 8\n"})
    result = command("doctor")
    assert result.code == 2
    assert all(words in result.err for words in (f"{CONFIG}:2", "scor", "score"))


def test_with_no_key_any_one_will_do(command):
    result = command("doctor")
    assert result.code == 2
    assert result.out.splitlines()[1].startswith("FAIL  no key is set: set one or more of ANTHROPIC_API_KEY, ")
