# For a tag such as v0.1.0, publishes binaries under the names that `cargo binstall` looks for.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest image, so that the binary asks for an old glibc.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - name: Build, try and pack
        env:
          TARGET: ${{ matrix.target }}
        run: |
          rustup toolchain install stable --profile minimal
          cargo +stable build --release --locked -p cargo-redden
          test "$(target/release/cargo-redden --version)" = "cargo-redden ${GITHUB_REF_NAME#v}"
          target/release/cargo-redden -d examples/parcels || [ $? = 2 ]
          name=cargo-redden-$TARGET-$GITHUB_REF_NAME
          mkdir "$name"
          cp target/release/cargo-redden LICENSE-APACHE LICENSE-MIT "$name"
          tar czf "$name.tgz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: "*.tgz"

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tgz
        env:
          GH_TOKEN: ${{ github.token }}
