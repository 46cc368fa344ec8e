- id: redden-verify
  name: redden verify
  description: Says whether the staged change is tested. It needs cargo-redden on the PATH.
  entry: cargo redden verify --staged
  language: system
  pass_filenames: false
  # A commit that only deletes a test has no file to pass.
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
