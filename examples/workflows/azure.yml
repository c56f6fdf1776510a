# For reviewers with `platform: azure`. It stores no key.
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
      - uses: azure/login@532459ea530d8321f2fb9bb10d1e0bcf23869a43 # v3.0.0
        continue-on-error: true # the review then fails to sign in, and its status says so
        with:
          client-id: ${{ vars.AZURE_CLIENT_ID }}
          tenant-id: ${{ vars.AZURE_TENANT_ID }}
          allow-no-subscriptions: true
      - id: entra # the login stays with the runner's `az`, which the review's container lacks
        continue-on-error: true
        run: |
          token=$(az account get-access-token --resource https://ai.azure.com --query accessToken --output tsv)
          echo "::add-mask::$token"
          echo "token=$token" >> "$GITHUB_OUTPUT"
      - id: review
        uses: OWNER/consensus-review@v0
        with: {config_token: "${{ secrets.REVIEWER_CONFIG_TOKEN }}"} # only for a private shared config
        env: # the first two are for `provider: openai`, the others for `provider: anthropic`
          AZURE_OPENAI_ENDPOINT: ${{ vars.AZURE_OPENAI_ENDPOINT }}
          AZURE_OPENAI_AD_TOKEN: ${{ steps.entra.outputs.token }}
          ANTHROPIC_FOUNDRY_RESOURCE: ${{ vars.ANTHROPIC_FOUNDRY_RESOURCE }}
          ANTHROPIC_FOUNDRY_AUTH_TOKEN: ${{ steps.entra.outputs.token }}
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
