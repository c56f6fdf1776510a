# Proposes a patch for grave findings, and tests it where there is no secret to leak. Nothing is pushed.
# Keep the test job to `pull_request`: on other events, the code that it runs could poison the default branch's cache.
name: Consensus Review
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited]
  issue_comment: {types: [created]} # zizmor: ignore[dangerous-triggers] no comment starts test-patch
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
    timeout-minutes: 30
    concurrency: # a push cancels the review of the push before it, and nothing else cancels anything
      group: consensus-review-${{ !github.event.comment && github.event.pull_request.number || github.run_id }}
      cancel-in-progress: true
    outputs:
      patch: ${{ steps.upload.outputs.artifact-id }}
    steps:
      - id: review
        uses: OWNER/consensus-review@v0
        with: # one key is enough
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          openai_api_key: ${{ secrets.OPENAI_API_KEY }}
          gemini_api_key: ${{ secrets.GEMINI_API_KEY }}
          config_token: ${{ secrets.REVIEWER_CONFIG_TOKEN }} # only for a private shared config
          fix: auto
      - id: upload
        if: ${{ !cancelled() && steps.review.outputs.patch_path }} # a blocked review fails its step
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: fix
          path: ${{ steps.review.outputs.patch_path }}
          overwrite: true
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
  test-patch:
    needs: review
    if: ${{ !cancelled() && needs.review.outputs.patch && github.event_name == 'pull_request' }}
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: fix
          path: ${{ runner.temp }}
      - run: git apply "$RUNNER_TEMP/fix.patch"
      - run: make test # your own tests
