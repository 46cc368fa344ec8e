# Errors record the line that made them, by #[track_caller]. Without the first guard, zero is refused
# from another line, which a caller can see. That mutant is not the same code.
. "$CORPUS/lib.sh"

exits 2 audit --mutators delete-guard --recheck 0
id=$(python3 - "$out/report.json" << 'END'
import json, sys
print(*[it["id"] for it in json.load(open(sys.argv[1]))["mutants"] if "seats == 0" in it["name"]])
END
)
exits 1 audit accept "$id" --same-code
grep -q "its code differs" "$log" || fail "the refusal does not say that the code differs"
