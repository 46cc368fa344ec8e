# The checkout's .git/config holds an access token, as a CI checkout leaves it. The cache, which CI saves for other
# jobs, must not hold that token once the run is over.
. "$CORPUS/lib.sh"

commit_all
git config http.https://git.example.invalid/.extraheader "AUTHORIZATION: basic made-up-value-7431"
git remote add origin https://job:made-up-value-7431@git.example.invalid/sums.git
exits 0 audit --mutators operator
is_nowhere made-up-value-7431 "$XDG_CACHE_HOME"
