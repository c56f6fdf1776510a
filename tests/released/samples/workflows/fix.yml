# Proposes a patch for grave findings, and tests it where there is no secret to leak. Nothing is pushed.
# Keep the test job to `pull_request`: on other events, the code that it runs could poison the default branch's cache.
name: Consensus Review
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited]
permissions: {}
jobs:
  review:
    if: github.event.action != 'edited' || github.event.changes.base
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write # comments
      statuses: write # the required check
    concurrency:
      group: consensus-review-${{ github.event.pull_request.number }}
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
          fix: auto
      - id: upload
        if: ${{ !cancelled() && steps.review.outputs.patch_path }} # a blocked review fails its step
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: fix
          path: ${{ steps.review.outputs.patch_path }}
          overwrite: true

  test-patch:
    needs: review
    if: ${{ !cancelled() && needs.review.outputs.patch }}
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
