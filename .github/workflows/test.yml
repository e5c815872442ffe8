# This workflow has never been run: it has only been checked with actionlint.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v4
        with:
          node-version: 22

      # GitHub sets CI=true, under which a missing Node, Chromium or tmux fails its tests.
      - name: Install what the tests drive (Linux)
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq -y bubblewrap fish tmux zsh
          # Ubuntu withholds the user namespaces that bubblewrap and Chromium's sandbox need.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install what the tests drive (macOS)
        if: runner.os == 'macOS'
        run: brew install bash fish tmux
      - uses: browser-actions/setup-chrome@v2
        id: browser
        with:
          chrome-version: latest
          install-dependencies: true
      - name: Put the browser on PATH as chromium
        env:
          BROWSER_PATH: ${{ steps.browser.outputs.chrome-path }}
        run: |
          mkdir "$RUNNER_TEMP/bin"
          printf '#!/bin/sh\nexec "%s" "$@"\n' "$BROWSER_PATH" >"$RUNNER_TEMP/bin/chromium"
          chmod +x "$RUNNER_TEMP/bin/chromium"
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"

      - run: scripts/test --all
