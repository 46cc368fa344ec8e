# A process under Landlock may not mount, wherever it may write. A suite that mounts a tmpfs in a namespace of
# its own is green under cargo test, so some setting must let it be audited; redden's own advice is `writable`.
. "$CORPUS/lib.sh"

need unshare mount
unshare -rm true || cannot_run "this machine gives no user namespaces"
is_green
exits 0 audit --mutators classic
