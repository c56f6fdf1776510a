# Ends bypasses that have run out. This is a file of its own because GitHub disables a scheduled workflow, with all
# its other triggers, after 60 days without activity in a public repository.
name: Consensus Review expiry

on:
  schedule:
    - cron: "17 */4 * * *"

permissions: {}

jobs:
  expire:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: write # comments
      statuses: write # the required check
    steps:
      - uses: OWNER/consensus-review@v0
        with:
          github_token: ${{ github.token }} # the same as for reviews
          config_token: ${{ secrets.REVIEWER_CONFIG_TOKEN }} # only for a private shared config
