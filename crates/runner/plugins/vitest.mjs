// Takes the place of `vitest`, with the same arguments. One worker is started, and passed every request.
import { mkdtempSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { list, refuse, root } from "./server.cjs";

const { resolve } = createRequire(join(root, "package.json"));
const { parseCLI, startVitest } = await import(pathToFileURL(resolve("vitest/node")));

function obstacle({ config, projects }, files) {
  const choosesEnvironment = (file) => /@(vitest|jest)-environment/.test(readFileSync(file, "utf8"));
  if (projects.length > 1 || projects[0].config.root !== config.root) return "vitest has several projects";
  if (config.typecheck?.enabled) return "vitest also runs tests of types";
  if (config.runner !== runner) return "vitest has a runner of the project's own";
  if (config.browser?.enabled || !["forks", "threads"].includes(config.pool) || config.poolMatchGlobs?.length) {
    return "vitest's pool is neither forks nor threads";
  }
  if (config.environmentMatchGlobs?.length || files.some(choosesEnvironment)) {
    return "vitest's files choose their own environments";
  }
}

// vitest hands its sequencer all the files that it would run.
class FirstFileOnly {
  constructor(vitest) {
    this.vitest = vitest;
  }

  shard(specifications) {
    return specifications;
  }

  sort(specifications) {
    const files = specifications.map((it) => it.moduleId ?? it[1]);
    const why = obstacle(this.vitest, files);
    if (why) refuse(why);
    list(files);
    return specifications.slice(0, 1);
  }
}

process.env.REDDEN_SOCKET = join(tmpdir(), "requests");
createServer((worker) => process.stdin.pipe(worker).pipe(process.stdout)).listen(process.env.REDDEN_SOCKET);

// What vitest keeps there must outlive a run, and what tests keep there must not.
process.env.TMPDIR = mkdtempSync(join(tmpdir(), "vitest-"));

const runner = fileURLToPath(new URL("vitest_runner.mjs", import.meta.url));
const { filter, options } = parseCLI(["vitest", ...process.argv.slice(2)]);
await startVitest("test", filter, {
  ...options,
  run: true,
  watch: false,
  bail: 0,
  silent: true,
  coverage: { enabled: false },
  runner,
  sequence: { ...options.sequence, sequencer: FirstFileOnly },
});
process.exit(1);
