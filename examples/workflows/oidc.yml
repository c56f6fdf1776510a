# For reviewers with `auth: oidc`. It stores no key.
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
    timeout-minutes: 30
    permissions: {contents: read, pull-requests: write, statuses: write, id-token: write}
    concurrency: # a push cancels the review of the push before it, and nothing else cancels anything
      group: consensus-review-${{ !github.event.comment && github.event.pull_request.number || github.run_id }}
      cancel-in-progress: true
    steps:
      - id: review
        uses: OWNER/consensus-review@v0
        with: {config_token: "${{ secrets.REVIEWER_CONFIG_TOKEN }}"} # only for a private shared config
        env: # ids, and no secrets; set those of the vendors that you use
          ANTHROPIC_FEDERATION_RULE_ID: ${{ vars.ANTHROPIC_FEDERATION_RULE_ID }}
          ANTHROPIC_ORGANIZATION_ID: ${{ vars.ANTHROPIC_ORGANIZATION_ID }}
          ANTHROPIC_SERVICE_ACCOUNT_ID: ${{ vars.ANTHROPIC_SERVICE_ACCOUNT_ID }}
          ANTHROPIC_WORKSPACE_ID: ${{ vars.ANTHROPIC_WORKSPACE_ID }}
          OPENAI_IDENTITY_PROVIDER_ID: ${{ vars.OPENAI_IDENTITY_PROVIDER_ID }}
          OPENAI_SERVICE_ACCOUNT_ID: ${{ vars.OPENAI_SERVICE_ACCOUNT_ID }}
          OPENAI_WIF_AUDIENCE: ${{ vars.OPENAI_WIF_AUDIENCE }}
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
