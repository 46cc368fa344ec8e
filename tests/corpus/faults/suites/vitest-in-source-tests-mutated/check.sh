# vitest lets tests stand in the source file, under `if (import.meta.vitest)`. They are test code, and get no mutants.
# Nor do setup files and stories.
. "$CORPUS/lib.sh"

put src/sum.js << 'END'
export const sum = (a, b) => a + b;

if (import.meta.vitest) {
  const { expect, it } = import.meta.vitest;
  it("sums", () => {
    expect(sum(1, 2)).toBe(3);
  });
}
END
put redden.toml << 'END'
[[suite]]
language = "javascript"
files = ["src/**/*.js"]
command = ["npx", "vitest", "run"]
END
echo 'export default { test: { setupFiles: ["./src/clock.js"] } };' > vite.config.js
echo 'globalThis.now = () => 1 + 2;' > src/clock.js
echo 'export const Large = { args: { size: 1 + 2 } };' > src/Sum.stories.js
exits 0 redden list
says src/sum.js:1:
for place in src/sum.js:{3..7}: clock.js stories.js; do
    never_says "$place"
done
