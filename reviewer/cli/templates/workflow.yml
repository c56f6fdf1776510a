# Make the status `consensus-review` a required check, and not these jobs.
name: Consensus Review

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited]
  issue_comment: # zizmor: ignore[dangerous-triggers] no code of the pull request is checked out or run
    types: [created]
  pull_request_review_comment: # commands in the thread of a finding
    types: [created]
  merge_group:
  workflow_dispatch:
    inputs:
      pr_number:
        description: Pull request number
        required: true
      max_cost_usd:
        description: Budget for this run, in dollars
      bypass_reason:
        description: To bypass the check instead, the reason

permissions: {}

jobs:
  review: # has the keys, so it must never get `contents: write`
    if: >-
      !inputs.bypass_reason
      && (github.event.action != 'edited' || github.event.changes.base)
      && (!github.event.comment || (github.event.issue.pull_request || github.event.pull_request)
        && startsWith(github.event.comment.body, '/review')
        && !startsWith(github.event.comment.body, '/review bypass')
        && !startsWith(github.event.comment.body, '/review revoke')
        && !startsWith(github.event.comment.body, '/review dismiss'))
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write # comments
      statuses: write # the required check
    concurrency: # a push cancels the review of the push before it, and nothing else cancels anything
      group: consensus-review-${{ !github.event.comment && github.event.pull_request.number || github.run_id }}
      cancel-in-progress: true
    env:
      PR: ${{ github.event.pull_request.number || github.event.issue.number || inputs.pr_number }}
    steps:
      - if: env.PR
        uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: .review-cache
          key: consensus-review-${{ env.PR }}-
          restore-keys: consensus-review-${{ env.PR }}-
      - id: review
        uses: OWNER/consensus-review@v0
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          openai_api_key: ${{ secrets.OPENAI_API_KEY }}
          gemini_api_key: ${{ secrets.GEMINI_API_KEY }}
          config_token: ${{ secrets.REVIEWER_CONFIG_TOKEN }} # only for a private shared config
          pr_number: ${{ inputs.pr_number }}
          max_cost_usd: ${{ inputs.max_cost_usd }}
          cache_dir: .review-cache
      - if: always() && !github.event.comment && hashFiles('.review-cache/*') # also after a block, or if cancelled
        uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: .review-cache
          key: consensus-review-${{ env.PR }}-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always() && steps.review.outputs.patch_path # from `/review fix`
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: fix
          path: ${{ steps.review.outputs.patch_path }}
          overwrite: true

  override: # never waits for a review, and needs no key
    if: >-
      inputs.bypass_reason || (github.event.issue.pull_request || github.event.pull_request) && (
        startsWith(github.event.comment.body, '/review bypass')
        || startsWith(github.event.comment.body, '/review revoke')
        || startsWith(github.event.comment.body, '/review dismiss'))
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # the ledger's branch
      pull-requests: write # comments
      statuses: write # the required check
    steps:
      - uses: OWNER/consensus-review@v0
        with:
          config_token: ${{ secrets.REVIEWER_CONFIG_TOKEN }} # only for a private shared config
          pr_number: ${{ inputs.pr_number }}
          bypass_reason: ${{ inputs.bypass_reason }}
