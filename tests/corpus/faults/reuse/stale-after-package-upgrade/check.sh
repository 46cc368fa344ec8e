# A package in the project's virtual environment is upgraded, and no file of the project changes. The next run must
# not reuse a verdict that rested on the old package.
. "$CORPUS/lib.sh"

python3 -m venv --without-pip .venv || cannot_run "python3 cannot make a virtual environment"
site=$(.venv/bin/python -c 'import site; print(site.getsitepackages()[0])')
echo 'ADULT_AGE = 18' | put "$site/tariffs/__init__.py"
touch -d '2020-01-01 00:00:00.1' "$site/tariffs/__init__.py"
audit --mutators boundary
before=$(verdict 'with <=')
echo 'ADULT_AGE = 16' | put "$site/tariffs/__init__.py"
# Within one second, Python takes the old bytecode for a source of the same size.
touch -d '2020-01-01 00:00:00.2' "$site/tariffs/__init__.py"
audit --mutators boundary
reusing=$(verdict 'with <=')
audit --mutators boundary --fresh
[ "$before" != "$(verdict 'with <=')" ] || cannot_run "the upgrade changes no verdict"
agree "$reusing" "$(verdict 'with <=')"
