# `rustup override set` belongs to a folder's path, so it does not hold in a copy. A recipe that starts
# cargo-redden by its path sets no RUSTUP_TOOLCHAIN, and must get the folder's toolchain all the same.
. "$CORPUS/lib.sh"

need rustup
stable=$(rustc --print sysroot)

# A second toolchain: the same one, except that it accepts unstable features.
unstable=$work/unstable
mkdir -p "$unstable/bin"
ln -s "$stable/lib" "$unstable/lib"
ln -s "$stable/bin/cargo" "$unstable/bin/cargo"
for tool in rustc rustdoc; do
    printf '#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec "%s" "$@"\n' "$stable/bin/$tool" > "$unstable/bin/$tool"
    chmod +x "$unstable/bin/$tool"
done

unset RUSTUP_TOOLCHAIN CARGO RUSTC_BOOTSTRAP
export RUSTUP_HOME=$work/rustup
rustup toolchain link one "$stable" && rustup toolchain link two "$unstable" && rustup default one ||
    cannot_run "rustup cannot link the toolchains"
! cargo_test || cannot_run "the default toolchain accepts unstable features"
rustup override set two
is_green

exits 0 audit --mutators classic
agree "$(verdict '* with +')" killed-by-test
