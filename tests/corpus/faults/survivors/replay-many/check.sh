# One new test often aims at several survivors; replay takes several ids, as accept does.
. "$CORPUS/lib.sh"

exits 2 audit
mapfile -t ids < <(sed -n 's/.*= id: //p' "$log")
printf '#[test]\nfn both() { assert!(a() && b()); }\n' >> src/lib.rs
exits 0 audit replay "${ids[0]}" "${ids[1]}"
