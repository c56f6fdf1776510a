# One model reviews five times, with one lens each. Needs one key.
# Copy to .github/reviewer/config.yaml.
reviewers:
  - {name: security, provider: anthropic, model: claude-sonnet-5-6, lenses: [security]}
  - {name: correctness, provider: anthropic, model: claude-sonnet-5-6, lenses: [correctness]}
  - {name: performance, provider: anthropic, model: claude-sonnet-5-6, lenses: [performance]}
  - {name: maintainability, provider: anthropic, model: claude-sonnet-5-6, lenses: [maintainability]}
  - {name: reliability, provider: anthropic, model: claude-sonnet-5-6, lenses: [reliability]}
