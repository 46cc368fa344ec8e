# A nightly audit in four shards. It fails for new survivors, until they are killed or accepted.
name: redden nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read

jobs:
  # Every shard must divide the mutants by the same timings, so one job fetches them for all.
  prepare:
    runs-on: ubuntu-latest
    steps:
      - run: cargo install --locked --git "$SOURCE" cargo-redden --root kit
        env:
          SOURCE: ${{ vars.REDDEN_GIT_URL }}
      - uses: actions/cache/restore@v4
        with:
          path: last-night
          key: redden-report-${{ github.run_id }}
          restore-keys: redden-report-
      - run: mkdir -p last-night && tar cf kit.tar kit last-night
      - uses: actions/upload-artifact@v4
        with:
          name: kit
          path: kit.tar

  shard:
    needs: prepare
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false # no mutant gets the job's token
      - uses: actions/download-artifact@v4
        with:
          name: kit
          path: ${{ runner.temp }}
      - uses: actions/cache@v4
        with:
          path: ~/.cache/redden
          key: redden-builds-${{ matrix.shard }}-${{ github.run_id }}
          restore-keys: redden-builds-${{ matrix.shard }}-
      - name: Audit
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          tar xf "$RUNNER_TEMP/kit.tar" -C "$RUNNER_TEMP"
          timings=$RUNNER_TEMP/last-night/timings.json balance=()
          if [ -f "$timings" ]; then balance=(--timings "$timings"); fi
          # 2 and 5 are for the merge to decide.
          "$RUNNER_TEMP/kit/bin/cargo-redden" --workspace --shard "$SHARD" "${balance[@]}" || [[ $? = [25] ]]
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: redden.out
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      actions: read # upload-sarif needs it in a private repository
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: parts
      - name: Merge
        run: |
          tar xf parts/kit/kit.tar
          redden=kit/bin/cargo-redden ratchet=() status=0
          if [ -f last-night/report.json ]; then ratchet=(--ratchet last-night/report.json); fi
          # The standing results hold each survivor's age, and the trend.
          mkdir tonight
          if [ -f last-night/redden-standing.json ]; then cp last-night/redden-standing.json tonight; fi
          $redden merge parts/shard-* -o tonight "${ratchet[@]}" || status=$?
          $redden report -o tonight --format markdown >> "$GITHUB_STEP_SUMMARY"
          # GitHub ignores suppressions, and would show accepted survivors as alerts.
          $redden report -o tonight --format sarif | jq 'del(.runs[].results[] | select(.suppressions))' > redden.sarif
          # A night with a shard missing must not become the yardstick.
          if jq -e .complete tonight/report.json; then rm -r last-night && cp -r tonight last-night; fi
          exit $status
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: last-night
          key: redden-report-${{ github.run_id }}
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: redden.sarif
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: tonight
