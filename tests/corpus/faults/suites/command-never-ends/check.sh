# The script `test` runs its tests and then watches for changes, unless CI is set. The audit must end, and say why. The
# remedy that it names must work.
. "$CORPUS/lib.sh"
need node npm
unset CI

echo '{"scripts": {"test": "node test.js"}}' > package.json
echo 'exports.double = (n) => n * 2;' > double.js
put test.js << 'END'
require("node:assert").equal(require("./double.js").double(3), 6);
if (!process.env.CI) require("node:fs").watch(".", () => {});
END
put redden.toml << 'END'
[[suite]]
language = "javascript"
files = ["double.js"]
command = ["npm", "test"]
END
exits 1 audit --mutators operator
says '`npm test` does not end: it watches files for changes'
says 'env CI=true'
edit redden.toml 's/"npm"/"env", "CI=true", "npm"/'
exits 0 audit --mutators operator
