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
      fail-fast: false # a failure on macOS must not hide what Linux does
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the upgrade tests build earlier commits
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go build -o bin/ ./cmd/...
      # With CI set, a test fails instead of skipping when a tool that .ci/run installs is missing.
      - run: env -u CI go test -count=1 ./...
