# The parts of .ci/run, each as a job. .ci/slow runs once a week, and on request.
name: checks
on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    name: ${{ matrix.part }}
    strategy:
      fail-fast: false
      matrix:
        part: [lint, test, corpus, suites, editors, page, audits, slow]
        exclude:
          - part: ${{ (github.event_name == 'push' || github.event_name == 'pull_request') && 'slow' || '' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Install the Rust that Cargo.toml names
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
          rustup default "$version"
      - name: Allow user namespaces, which some tests need and Ubuntu restricts through AppArmor
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Keep cargo-nextest, which takes minutes to build
        if: contains(fromJSON('["corpus", "audits", "slow"]'), matrix.part)
        uses: actions/cache@v4
        with:
          path: target/ci/cargo-nextest
          key: cargo-nextest-ubuntu-24.04-${{ hashFiles('.ci/pins/cargo-nextest') }}
      - if: matrix.part == 'editors'
        uses: mamba-org/setup-micromamba@v2
      - run: .ci/${{ matrix.part }}
