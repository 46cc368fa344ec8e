# The checkout's .git/config holds an access token, as a CI checkout leaves it. The cache, which CI saves for other
# jobs, must not hold that token once the run is over.
. "$CORPUS/lib.sh"

# It is made here, since this script is a file of the project too.
secret=made-up-value-$$
commit_all
git config http.https://git.example.invalid/.extraheader "AUTHORIZATION: basic $secret"
git remote add origin "https://job:$secret@git.example.invalid/sums.git"
exits 0 audit --mutators operator
is_nowhere "$secret" "$XDG_CACHE_HOME"
