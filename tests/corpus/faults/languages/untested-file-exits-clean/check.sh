# A source file that no test loads must not leave the audit clean. The same functions in a loaded file, or in Rust, give
# exit 2.
. "$CORPUS/lib.sh"

exits 2,5 audit
