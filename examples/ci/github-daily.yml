# Gates each pull request, and each night looks for new survivors. Put redden's repository in place of OWNER/redden.
name: redden
on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  actions: read # code scanning needs it in a private repository
  contents: read
  pull-requests: write
  security-events: write

jobs:
  redden:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0, persist-credentials: false } # the merge base is needed, and no mutant gets the token
      - uses: OWNER/redden@main
        with: { budget: 1h } # a night that ends in time saves its verdicts for the next
