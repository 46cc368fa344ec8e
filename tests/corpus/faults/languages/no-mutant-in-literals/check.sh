# Regular expressions, template strings, f-strings, bytes and ?? must each get a mutant, or a wrong pattern or text is
# never tried.
. "$CORPUS/lib.sh"

exits 0 redden list --mutators all,-body,-delete-call
for line in lib.js:{1,2,3}: lib.py:{2,3}:; do
    says "$line"
done
