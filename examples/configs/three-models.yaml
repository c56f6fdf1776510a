# Three vendors review everything, independently. Needs all three keys.
# Copy to .github/reviewer/config.yaml.
reviewers:
  - name: claude
    provider: anthropic
    model: claude-sonnet-5-6
  - name: gpt
    provider: openai
    model: gpt-6.2-sol
  - name: gemini
    provider: gemini
    model: gemini-4-hydrogen

gate:
  quorum: 2 # one vendor may be down, two may not

exclude:
  - "*.snap"
