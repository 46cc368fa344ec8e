# The linker fails while it links a mutant that survives `cargo test`: once because the cache's disk is full, and then
# for no reason that it gives. That says nothing of the mutant, neither then nor in the next run.
. "$CORPUS/lib.sh"

need unshare mount cc
if [ -z "${IN_OWN_MOUNTS-}" ]; then
    IN_OWN_MOUNTS=1 exec unshare -rm bash "$0" "$@"
fi
mkdir -p "$XDG_CACHE_HOME"
mount -t tmpfs -o size=400m none "$XDG_CACHE_HOME" || cannot_run "no tmpfs can be mounted"
put "$work/bin/cc" << END
#!/bin/sh
grep -qsx 'pub const LIMIT: u32 = 4 + 5;' "\$CARGO_MANIFEST_DIR/src/lib.rs" || LINKER=
case \$LINKER in
    dead) exit 1 ;;
    full)
        cat /dev/zero > "$XDG_CACHE_HOME/ballast" 2> /dev/null
        truncate -s -100K "$XDG_CACHE_HOME/ballast"
        sleep 0.5
        rm "$XDG_CACHE_HOME/ballast"
        exit 1 ;;
esac
exec $(command -v cc) "\$@"
END
chmod +x "$work/bin/cc"
export PATH=$work/bin:$PATH
judge() { audit --recheck 0 -F 'replace \* with \+'; }
LINKER=full exits 1 judge
says "is full"
LINKER=dead exits 5 judge
agree "$(verdict '* with +')" inconclusive/wrong-reason
grep -q 'no error of the compiler about the code: linking with' "$out/report.json" || fail "the linker is not named"
exits 2 judge
agree "$(verdict '* with +')" "$(plainly src/lib.rs 's/4 \* 5/4 + 5/')"
