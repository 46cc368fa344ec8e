# Blocks a pull request that changes marked code which the tests do not pin.
name: redden verify
on: pull_request
permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the merge base must be in the clone
          persist-credentials: false # no mutant gets the job's token
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/redden
            ~/.cargo/bin/cargo-redden
            ~/.cargo/.crates*
          key: redden-verify-${{ github.sha }}
          restore-keys: redden-verify-
      - run: cargo install --locked --git "$SOURCE" cargo-redden
        working-directory: ${{ runner.temp }} # in the project, its pinned toolchain would be used
        env:
          SOURCE: ${{ vars.REDDEN_GIT_URL }}
      - name: Verify
        run: |
          cargo redden verify --base "origin/$GITHUB_BASE_REF" || status=$?
          cargo redden report --format markdown >> "$GITHUB_STEP_SUMMARY"
          cargo redden report --format github
          exit "${status:-0}"
