from tests.fakes.scripted import ORDERS


def test_plan_needs_no_key_and_writes_exactly_what_a_review_sends(command, repo, vendors, tmp_path):
    repo.commit(
        {
            "orders.py": "def total(order_id):\n    pass\n",
            "yarn.lock": "",
            "api.py": "from orders import total\n\ntotal(1)\n",
        }
    )
    repo.write({"orders.py": ORDERS, "yarn.lock": "x\n"})
    plan = command("plan", "--format", "json", "--prompts", tmp_path / "prompts").json
    assert [(file["path"], file["status"]) for file in plan["files"]] == [
        *(("orders.py", "planned"), ("yarn.lock", "skipped"))
    ]
    assert [chunk["paths"] for chunk in plan["chunks"]] == [["orders.py"]]
    assert plan["chunks"][0]["bytes"] > len(ORDERS)
    assert plan["estimate"]["calls"] == 3
    assert 0 < plan["estimate"]["cost_usd"] < 1

    command("run", environ=vendors.environ_for("anthropic"))
    [call] = vendors.calls
    again = command("plan", "--format", "json", environ=vendors.environ).json["estimate"]
    assert [(e["calls"], e["cache_hits"]) for e in again["reviewers"]] == [(0, 1), (1, 0), (1, 0)]
    blocks = [("system", block["text"]) for block in call.body["system"]] + [("user", call.user)]
    written = (tmp_path / "prompts/chunk-001-claude.txt").read_text()
    assert written == "".join(f"----- {role} -----\n{text}\n" for role, text in blocks)
    assert "3  total(1)" in written


def test_plan_says_when_a_price_is_unknown_or_the_budget_too_small(command, repo, tmp_path):
    repo.commit({"orders.py": ""})
    repo.write({"orders.py": ORDERS})
    config = tmp_path / "config.yaml"
    config.write_text("reviewers: [{provider: openai-compatible, model: m, base_url: 'http://127.0.0.1:9/v1'}]")
    assert "Estimated cost: unknown" in command("plan", "--config", config).out
    config.write_text("budget: {max_cost_usd: 0.01}")
    assert "over the budget" in command("plan", "--config", config).out


def test_the_estimate_includes_lookups(command, repo, tmp_path):
    repo.commit({"orders.py": ""})
    repo.write({"orders.py": ORDERS})
    config = tmp_path / "config.yaml"
    config.write_text("reviewers: [{provider: openai}, {name: blind, provider: openai, lookups: false}]")
    curious, blind = command("plan", "--config", config, "--format", "json").json["estimate"]["reviewers"]
    assert (curious["lookups"], blind["lookups"]) == (True, False)
    assert blind["cost_usd"] < curious["cost_usd"] < 2 * blind["cost_usd"]
    assert command("plan", "--config", config).out.count("with lookups") == 1
