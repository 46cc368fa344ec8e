# Before Rust 1.89 cargo gives doctests no runner. A library that has none to run needs no plain build for that, so a
# function that no test calls is `unreached`. One that has a doctest still has its kills.
. "$CORPUS/lib.sh"

if [ -n "${OLD_RUST:-}" ]; then
    PATH=$OLD_RUST:$PATH
else
    need rustup
    rustup toolchain install --no-self-update --profile minimal 1.85.0 > "$log" 2>&1 ||
        cannot_run "rustup cannot install Rust 1.85; name the folder of its programs in OLD_RUST"
    export RUSTUP_TOOLCHAIN=1.85.0
fi
unset CARGO
cargo -V | grep -qE '^cargo 1\.8[5-8]\.' || cannot_run "it needs Rust 1.85 to 1.88"

audit -F 'replace == with != in is_late' --recheck 0
agree "$(verdict '== with != in is_late')" survived/unreached

edit src/lib.rs 's/```ignore/```/; s/gate::is_late(23)/assert!(&)/'
audit -F 'replace == with != in is_late' --recheck 0
agree "$(verdict '== with != in is_late')" killed-by-test
