reviewers:
  - provider: openai-compatible
    name: local
    model: coder
    lenses: [security, correctness, performance, maintainability, reliability]
    base_url: http://localhost:11434/v1
    api_key_env: LOCAL_KEY
    effort: high
    context_tokens: 64000
    max_output_tokens: 8000
    timeout_seconds: 60
    price: {input: 1, output: 4, cached_input: 0.1}
  - provider: anthropic
validator: {enabled: false}
gate: {mode: score, score: 6.5, priority: P0, quorum: 2, on_incomplete: warn}
chunk: {max_bytes: 60000}
budget: {max_cost_usd: 2.5, max_minutes: 10, concurrency: 4}
exclude: [vendor/, "!uv.lock"]
instructions: [{text: Money is counted in cents., paths: [billing/]}]
false_positives: [{text: The rate is a whole number on purpose., paths: [prices.py]}]
github:
  comments: {inline: false, max_inline: 5, summary: false}
  overrides: {role: maintain, people: [maintainer], allow_author: false}
  drafts: wait
  escalate_to: [acme/security]
  spec_from_issue: true
pipeline:
  agent: local
  max_steps: 10
  max_rounds: 1
  verify_minutes: 2
  link: [.tox]
  deliverables: out
  shared: [core/]
