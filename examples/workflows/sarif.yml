# The minimal workflow, with the findings in code scanning.
name: Consensus Review
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited]
  issue_comment: {types: [created]} # zizmor: ignore[dangerous-triggers] no code of the pull request is run
  pull_request_review_comment: {types: [created]}
permissions: {}
jobs:
  review:
    if: >-
      (github.event.action != 'edited' || github.event.changes.base)
      && (!github.event.comment || startsWith(github.event.comment.body, '/review')
        && !startsWith(github.event.comment.body, '/review dismiss')
        && !startsWith(github.event.comment.body, '/review bypass')
        && !startsWith(github.event.comment.body, '/review revoke'))
    runs-on: ubuntu-latest
    permissions: {contents: read, pull-requests: write, statuses: write, security-events: write}
    timeout-minutes: 30
    concurrency: # a push cancels the review of the push before it, and nothing else cancels anything
      group: consensus-review-${{ !github.event.comment && github.event.pull_request.number || github.run_id }}
      cancel-in-progress: true
    steps:
      - id: review
        uses: OWNER/consensus-review@v0
        with: # one key is enough
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          openai_api_key: ${{ secrets.OPENAI_API_KEY }}
          gemini_api_key: ${{ secrets.GEMINI_API_KEY }}
          config_token: ${{ secrets.REVIEWER_CONFIG_TOKEN }} # only for a private shared config
      - if: always() && steps.review.outputs.patch_path # from `/review fix`
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with: {name: fix, path: "${{ steps.review.outputs.patch_path }}", overwrite: true}
      # An incomplete review would close the alerts that it did not get to.
      - if: >-
          !cancelled() && steps.review.outputs.sarif_path && steps.review.outputs.outcome != 'incomplete'
          && steps.review.outputs.head_sha == github.event.pull_request.head.sha
        uses: github/codeql-action/upload-sarif@0499de31b99561a6d14a36a5f662c2a54f91beee # v4.31.2
        with: # by default the results would be filed under the merge commit, whose lines differ
          sarif_file: ${{ steps.review.outputs.sarif_path }}
          ref: refs/pull/${{ github.event.pull_request.number }}/head
          sha: ${{ github.event.pull_request.head.sha }}
          category: consensus-review
  override: # writes the ledger, so it gets no model's key
    if: >-
      startsWith(github.event.comment.body, '/review dismiss')
      || startsWith(github.event.comment.body, '/review bypass')
      || startsWith(github.event.comment.body, '/review revoke')
    runs-on: ubuntu-latest
    permissions: {contents: write, pull-requests: write, statuses: write}
    steps:
      - uses: OWNER/consensus-review@v0
        with: {config_token: "${{ secrets.REVIEWER_CONFIG_TOKEN }}"}
