# A linter is a step of the suite's command, before or after the tests. It refuses each edit, and the tests judge them
# all the same. A later step that compares what the code has printed runs no code either, and is no lint.
. "$CORPUS/lib.sh"
need sh make

put lib.sh << 'END'
greet() {
    echo hello
    log greeted
}
log() { :; }
END
# Like a formatter, it refuses any change at all.
cp lib.sh formatted
echo 'cmp lib.sh formatted' > lint
echo '. ./lib.sh; greet' > greet
echo hello > expected
printf 'all:\n\t@sh lint\n\tsh greet | cmp - expected\n' > Makefile
printf '#!/bin/sh\nset -e\nsh greet > said\nsh lint\ncmp said expected\n' > check
chmod +x check
# Its one step is a lint in the first call, and a test in the second.
echo '"$@"' > start.sh
echo 'sh greet | cmp -s - expected' > silent

# Neither make nor a shell may expand the path of the cache.
export XDG_CACHE_HOME="$XDG_CACHE_HOME/\$a #b %c 'd"

for command in '"sh", "-c", "sh lint && sh greet > said && cmp said expected"' '"make"' '"./check"' \
    '"sh", "-c", "sh start.sh sh lint && sh start.sh sh silent"'; do
    printf '[[suite]]\nlanguage = "shell"\nfiles = ["lib.sh"]\ncommand = [%s]\n' "$command" > redden.toml
    exits 2 audit --mutators delete-call
    agree "$(verdict 'log greeted')" survived
    agree "$(verdict 'echo hello')" killed-by-test
done
