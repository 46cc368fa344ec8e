# A test script runs `npm install`, which rewrites node_modules and runs the packages' own scripts. Confined or not,
# the tests must pass in the copy, and the user's node_modules must stay as it was.
. "$CORPUS/lib.sh"
need npm

export npm_config_cache=$work/npm npm_config_offline=true npm_config_audit=false npm_config_update_notifier=false
put "$work/helper/package.json" << 'END'
{"name": "helper", "version": "1.0.0", "bin": "index.js", "scripts": {"install": "pwd >> built-in"}}
END
printf '#!/usr/bin/env node\nexports.six = 6;\n' > "$work/helper/index.js"
npm pack --silent "$work/helper" > "$log" || cannot_run "npm pack failed"
put package.json << 'END'
{
  "name": "tiny",
  "dependencies": {"helper": "file:helper-1.0.0.tgz"},
  "scripts": {"test": "npm install && npm rebuild && node test.js"}
}
END
echo 'exports.double = (n) => n * 2;' > lib.js
echo 'require("assert").equal(require("./lib").double(3), require("helper").six);' > test.js
printf '[[suite]]\nlanguage = "javascript"\nfiles = ["lib.js"]\ncommand = ["npm", "test"]\n' > redden.toml
npm test > "$log" 2>&1 || cannot_run "the project is red"
cp -a node_modules "$work/before"

for confinement in "" --no-confine; do
    exits 0 audit --mutators operator --fresh $confinement
    agree "$(verdict 'replace *')" killed-by-test
    diff -r --no-dereference "$work/before" node_modules || fail "the audit $confinement changed the user's node_modules"
done
