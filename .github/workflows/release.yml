name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        # Node does not support single executables on Intel Macs.
        include:
          - { target: linux-x64, os: ubuntu-24.04 }
          - { target: linux-arm64, os: ubuntu-24.04-arm }
          - { target: darwin-arm64, os: macos-15 }
          - { target: windows-x64, os: windows-2022 }
    env:
      PROGRAM: release/hearth${{ matrix.target == 'windows-x64' && '.exe' || '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - run: npm ci
      - run: npm run release

      - name: The executable has the tag's version, and passes the demo
        run: |
          test "v$("$PROGRAM" --version)" = "$GITHUB_REF_NAME"
          node scripts/demo.mjs "$PROGRAM"
      - name: It runs with no Node on the PATH
        if: runner.os != 'Windows'
        run: HEARTH_TEST_CLI="$PWD/$PROGRAM" npx vitest run test/release test/e2e/main-job.test.ts

      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: release/hearth-${{ matrix.target }}.tar.gz
          if-no-files-found: error

  publish:
    needs: [test, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: release
          merge-multiple: true
      - name: Checksums, install script and formula
        run: |
          url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
          node scripts/release/installers.mjs release "$url"
          ruby -c release/hearth.rb
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
