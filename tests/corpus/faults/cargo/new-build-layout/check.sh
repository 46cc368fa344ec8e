# Cargo's new layout of the build folder has no deps/. A module that a macro's cfg leaves out must still be
# not-built, and a runner must still get its binary.
. "$CORPUS/lib.sh"

need cargo-nextest
export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT=true
audit -d hidden-module --mutators classic
agree "$(verdict '/ with %')" untried/not-built
exits 0 audit -d with-runner --mutators classic --test-tool nextest
