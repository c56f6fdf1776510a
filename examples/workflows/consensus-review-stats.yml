# Puts the figures of the last four weeks into this job's summary, every Monday.
name: Consensus Review stats

on:
  schedule:
    - cron: "43 6 * * 1"
  workflow_dispatch:

permissions: {}

jobs:
  stats:
    runs-on: ubuntu-latest
    timeout-minutes: 90 # a rate limit can take an hour to reset
    permissions:
      contents: read # commits and the ledger
      pull-requests: read # comments
      statuses: read # verdicts
    steps:
      # The workflow's own token reads only this repository and public ones. For others, and for a private copy of
      # the Action, store a token with the three permissions above as the secret REVIEW_STATS_TOKEN.
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          repository: OWNER/consensus-review # as in your review workflow
          ref: v0
          token: ${{ secrets.REVIEW_STATS_TOKEN || github.token }}
          persist-credentials: false
      - name: Install the command from its locked requirements
        run: scripts/setup
      - name: Write the summary
        env:
          GH_TOKEN: ${{ secrets.REVIEW_STATS_TOKEN || github.token }}
          REPOSITORIES: ${{ github.repository }} # or several, with spaces between them
        run: |
          flags=()
          for name in $REPOSITORIES; do flags+=(--repo "$name"); done
          .venv/bin/reviewer stats "${flags[@]}" --since 28d --format markdown >>"$GITHUB_STEP_SUMMARY"
