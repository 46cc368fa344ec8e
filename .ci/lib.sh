# shellcheck shell=bash
# What the scripts of this folder share. Each starts with: . "$(dirname "$0")/lib.sh"
#
# A `need_` function installs a tool under target/ci, at the version in .ci/pins, unless it is there already. Scripts
# that run side by side may ask for the same tool.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

checkout=$PWD
pins=$checkout/.ci/pins
installed=$checkout/target/ci
debug_binary=$(realpath -m "${CARGO_TARGET_DIR:-target}/debug/cargo-redden")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# install_once NAME FUNCTION: calls the function in an empty $installed/NAME, unless it has done so for the same pins.
install_once() (
    mkdir -p "$installed"
    exec 9> "$installed/$1.lock"
    flock 9
    stamp=$(find -L "$pins/$1" -type f | sort | xargs -d '\n' cksum)
    if [ "$stamp" != "$(cat "$installed/$1/stamp" 2> /dev/null)" ]; then
        rm -rf "${installed:?}/$1"
        mkdir "$installed/$1"
        cd "$installed/$1"
        "$2" "$pins/$1"
        echo "$stamp" > stamp
    fi
)

with_pip() {
    python3 -m venv .
    bin/pip install --quiet --requirement "$1/requirements.txt"
}

with_npm() {
    cp "$1"/package{,-lock}.json .
    npm ci --loglevel error --no-audit --no-fund --ignore-scripts --legacy-peer-deps
}

with_cargo() {
    cargo install --locked --root . --version "$(< "$1")" "$(basename "$1")"
}

with_conda() {
    if ! command -v micromamba > /dev/null; then
        echo "error: $1/packages.txt comes from conda-forge; put micromamba on the PATH" >&2
        return 1
    fi
    micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$PWD/env" --file "$1/packages.txt"
}

# need_conda NAME: puts the programs of .ci/pins/NAME last on the PATH, so that they hide no others.
need_conda() {
    install_once "$1" with_conda
    PATH=$PATH:$installed/$1/env/bin
}

# need_python NAME: puts the environment of .ci/pins/NAME first on the PATH.
need_python() {
    install_once "$1" with_pip
    PATH=$installed/$1/bin:$PATH
}

# need_npm NAME: the packages of .ci/pins/NAME, in $installed/NAME/node_modules.
need_npm() {
    install_once "$1" with_npm
}

# It takes minutes to build, so one of the right version that is on the PATH will do.
need_nextest() {
    if [[ $(cargo nextest --version 2> /dev/null) != "cargo-nextest $(< "$pins/cargo-nextest")"[[:space:]]* ]]; then
        install_once cargo-nextest with_cargo
        PATH=$installed/cargo-nextest/bin:$PATH
    fi
}

# This one is the system's, since a distribution offers only one version.
need_chromium() {
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    [ "$EUID" = 0 ] || as_root=(sudo "${as_root[@]}")
    if ! command -v chromium > /dev/null; then
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" apt-get install -qq --no-install-recommends chromium > /dev/null
    fi
}

# Builds the debug binary unless REDDEN names one, and gives it an empty cache.
need_redden() {
    [ -n "${REDDEN:-}" ] || cargo build --locked --bin cargo-redden
    REDDEN=$(realpath -e "${REDDEN:-$debug_binary}")
    export REDDEN XDG_CACHE_HOME=$scratch/cache
}

# run_pytest ARGS..: leaves nothing in the checkout.
run_pytest() {
    "$installed/tools/bin/python" -B -m pytest --quiet --strict-markers -p no:cacheprovider "$@"
}
