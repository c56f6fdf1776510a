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
    permissions: {contents: read, pull-requests: write, statuses: write}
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
