name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: The tag is the crate's version
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: dist/build x86_64-unknown-linux-musl aarch64-unknown-linux-musl aarch64-apple-darwin x86_64-apple-darwin
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: |
            target/dist/*.tar.gz
            target/dist/*.sha256
            target/dist/*.tgz

  try:
    needs: build
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, package: linux-x64 }
          - { runner: ubuntu-24.04-arm, package: linux-arm64 }
          - { runner: macos-15, package: darwin-arm64 }
          - { runner: macos-15-intel, package: darwin-x64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - name: Install from the packages, in a scratch home
        env:
          PACKAGE: ${{ matrix.package }}
        run: |
          npm install --offline --prefix packages ./tare-hooks-[0-9]*.tgz ./tare-hooks-"$PACKAGE"-*.tgz
          export HOME="$RUNNER_TEMP/home"
          mkdir "$HOME"
          packages/node_modules/.bin/tare install
          rm -r packages
          "$HOME/.local/bin/tare-hook" --version

  publish:
    needs: [test, try]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tar.gz ./*.sha256
      - name: Publish to npm, the main package last
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for package in ./tare-hooks-[a-z]*.tgz ./tare-hooks-[0-9]*.tgz; do
            npm publish "$package"
          done
