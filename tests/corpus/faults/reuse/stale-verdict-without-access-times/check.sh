# The cache is on a file system that keeps no times of access, and a test reads a sample beside the project. After the
# sample changes, the next run must not reuse the verdict that rested on it.
. "$CORPUS/lib.sh"

need unshare mount
if [ -z "${is_in_namespace:-}" ]; then
    unshare -rm true || cannot_run "this user may make no mount namespace"
    is_in_namespace=1 exec unshare -rm bash "$0" "$@"
fi
export XDG_CACHE_HOME=$work/no-times
mkdir "$XDG_CACHE_HOME"
mount -t tmpfs -o noatime none "$XDG_CACHE_HOME" || cannot_run "no tmpfs can be mounted"
cd app || exit
audit -F 'replace 13 with 14' --recheck 0
agree "$(verdict '13 with 14')" killed-by-test
echo 400 > ../data/heavy.txt
audit -F 'replace 13 with 14' --recheck 0
agree "$(verdict '13 with 14')" survived
