# Releases the version in reviewer/__init__.py. The tag is one commit off main, whose action.yml pulls the image by
# digest; main itself goes on building from the Dockerfile. After the first release, make the package public:
# runners pull it without logging in.
name: Release

on:
  workflow_dispatch:

permissions: {}

concurrency:
  group: release

jobs:
  checks:
    if: github.ref_name == github.event.repository.default_branch
    uses: ./.github/workflows/ci.yml # zizmor: ignore[self-repository] actionlint does not know $/ yet
    permissions:
      contents: read

  image:
    needs: checks
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Build and push for this architecture
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_SHA-$(uname -m)"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker build --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --tag "$image" .
          docker push "$image"

  release:
    needs: image
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Publish the image, the tags and the wheel
        run: |
          scripts/setup
          version=$(.venv/bin/python -c 'import reviewer; print(reviewer.__version__)')
          if git rev-parse --quiet --verify "refs/tags/v$version"; then
            echo "::error::v$version is already released. Raise __version__ in reviewer/__init__.py."
            exit 1
          fi
          sed -i "s|OWNER/consensus-review@v0|$GITHUB_REPOSITORY@v${version%%.*}|" reviewer/cli/templates/*.yml
          .venv/bin/python -m pip wheel --no-build-isolation --no-deps --wheel-dir dist .

          image="ghcr.io/${GITHUB_REPOSITORY,,}"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx imagetools create --tag "$image:$version" "$image:$GITHUB_SHA-x86_64" "$image:$GITHUB_SHA-aarch64"
          digest=$(docker buildx imagetools inspect "$image:$version" --format '{{json .Manifest}}' | jq -r .digest)
          scripts/pin-image action.yml "$image@$digest"

          git switch --detach
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message "Release v$version" action.yml
          gh auth setup-git
          git push --atomic origin "HEAD:refs/tags/v$version" "+HEAD:refs/tags/v${version%%.*}"
          gh release create "v$version" dist/*.whl --verify-tag --generate-notes
