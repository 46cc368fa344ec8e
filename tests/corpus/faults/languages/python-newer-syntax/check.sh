# The parser is `python3` on the PATH, and the suite may run under a newer Python. If that parser refuses the unedited
# file, its mutants are not `rejected/syntax`. A stand-in plays the older python3.
. "$CORPUS/lib.sh"

real=$(python3 -c 'import sys; print(sys.executable)')
put tools/pytest << END
#!/bin/sh
exec "$real" check.py
END
put "$work/bin/python3" << END
#!/bin/sh
for last; do :; done
if grep -qs := "\$last"; then echo "SyntaxError: invalid syntax"; exit 1; fi
exec "$real" "\$@"
END
chmod +x tools/pytest "$work/bin/python3"

PATH=$work/bin:$PATH exits 2,5 audit
says ' 0 rejected'
