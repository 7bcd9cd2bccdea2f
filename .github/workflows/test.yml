name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    name: ${{ matrix.os }}, Node ${{ matrix.node }}${{ startsWith(matrix.os, 'windows') && ' (no test suite)' || '' }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2022]
        node: [20, 22, 24]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm

      - name: Every check, and the packed package
        if: runner.os == 'Linux'
        run: |
          # Ubuntu keeps user namespaces from bubblewrap, which the sandbox's tests need.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          PATH="$PATH:$CONDA/bin" .ci/run

      - name: Install, lint, types, build and demo
        if: runner.os != 'Linux'
        run: |
          npm ci
          npm run lint
          npm run typecheck
          npm run build
          npm run demo

      # The harness needs a POSIX system, so Windows ends with the demo.
      - name: Tests
        if: runner.os == 'macOS'
        run: |
          brew install tmux fish socat neovim
          npm test

      - name: The single executable
        if: matrix.node == 24
        run: |
          npm run release
          node scripts/demo.mjs release/hearth${{ runner.os == 'Windows' && '.exe' || '' }}
