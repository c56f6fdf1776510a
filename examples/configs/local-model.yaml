# A model on your own machine, here through Ollama. Needs no key, and no code goes to a vendor.
# Pass it with --config. In the Action, localhost is the container: use an address that it can reach.
reviewers:
  - name: local
    provider: openai-compatible
    base_url: http://localhost:11434/v1
    model: qwen3-coder:30b
    context_tokens: 32768 # no more than the server's own setting, or it may cut the prompt without saying so
    timeout_seconds: 900
    price: {input: 0, output: 0}

budget:
  concurrency: 1
  max_minutes: 60
