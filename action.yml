name: redden
description: Gates each pull request with `cargo redden verify`, and on any other event audits the project for new survivors.
branding:
  icon: check-square
  color: red
inputs:
  args:
    description: More flags for redden, such as `--workspace --all-features`. Nights and pull requests both get them, so `min-score` and `fail-on` belong in redden.toml.
    default: ""
  budget:
    description: An audit starts no mutant after this long, such as 30m. The next one takes those that have waited longest.
    default: ""
  name:
    description: Tells apart the jobs of a matrix that audit one folder on one kind of machine.
    default: ""
  working-directory:
    description: Any folder of the project.
    default: .
  token:
    description: For the comment on a pull request. No build or test gets it. With none, there is no comment.
    default: ${{ github.token }}
  sarif:
    description: Whether an audit's survivors go to code scanning.
    default: "true"
runs:
  using: composite
  steps:
    - id: names
      shell: bash
      env:
        FOLDER: ${{ inputs.working-directory }}
        NAME: ${{ runner.os }} ${{ runner.arch }} ${{ inputs.name }}
      run: python3 -B "$GITHUB_ACTION_PATH/action/job.py" names "$FOLDER" "$NAME" >> "$GITHUB_OUTPUT"
    - id: program
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/redden-program
        key: redden-program-${{ runner.os }}-${{ runner.arch }}-${{ steps.names.outputs.sources }}
    - if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ runner.temp }} # in the project, its pinned toolchain would be used
      run: |
        rustup toolchain install stable --profile minimal --no-self-update
        cargo +stable install --locked --path "$GITHUB_ACTION_PATH/crates/cargo-redden" --root redden-program
    - if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/redden-program
        key: ${{ steps.program.outputs.cache-primary-key }}
    # A pull request can read what an audit of the default branch has saved. The results have an entry of their own,
    # so that the yardstick is not evicted with the builds.
    - uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/redden/cache
        key: redden-cache-${{ steps.names.outputs.project }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: redden-cache-${{ steps.names.outputs.project }}-
    - uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/redden/out
        key: redden-out-${{ steps.names.outputs.project }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: redden-out-${{ steps.names.outputs.project }}-
    - id: judge
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        REDDEN_ARGS: ${{ inputs.args }}
        REDDEN_BUDGET: ${{ inputs.budget }}
      run: |
        export PATH=$RUNNER_TEMP/redden-program/bin:$PATH
        status=0
        python3 -B "$GITHUB_ACTION_PATH/action/job.py" judge "$RUNNER_TEMP/redden" || status=$?
        echo "status=$status" >> "$GITHUB_OUTPUT"
    - if: github.base_ref != '' && inputs.token != ''
      shell: bash
      env:
        REDDEN_TOKEN: ${{ inputs.token }}
      run: python3 -B "$GITHUB_ACTION_PATH/action/comment.py" "$RUNNER_TEMP/redden/out/summary.md" "${{ steps.names.outputs.project }}"
    - if: always() && github.base_ref == ''
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/redden/cache
        key: redden-cache-${{ steps.names.outputs.project }}-${{ github.run_id }}-${{ github.run_attempt }}
    - if: always() && github.base_ref == ''
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/redden/out
        key: redden-out-${{ steps.names.outputs.project }}-${{ github.run_id }}-${{ github.run_attempt }}
    - uses: actions/upload-artifact@v4
      with:
        name: redden-${{ steps.names.outputs.project }}
        path: ${{ runner.temp }}/redden/out
        overwrite: true
    - if: github.base_ref == '' && inputs.sarif == 'true' && contains(fromJSON('["0", "2", "5"]'), steps.judge.outputs.status)
      uses: github/codeql-action/upload-sarif@v4
      continue-on-error: true # a private repository may have no code scanning
      with:
        sarif_file: ${{ runner.temp }}/redden/out/redden.sarif
        category: redden-${{ steps.names.outputs.project }}
    - shell: bash
      run: exit ${{ steps.judge.outputs.status }}
