// Takes the place of `vitest`, with the same arguments. One worker at a time is passed every request, and a cold
// request gets a worker that has run nothing.
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { READY, list, listSetupFiles, refuse, root } from "./server.cjs";
import shared from "./switch.cjs";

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

// Whether the user's command runs one file after another in the same worker.
function sharesWorkers({ pool, poolOptions, isolate }) {
  const own = poolOptions?.[pool] ?? {};
  return !(own.isolate ?? isolate ?? true) || own.singleFork || own.singleThread;
}

// Without this, vitest would answer a call for a new worker with the old one.
function isolateWorkers({ config, projects }) {
  for (const settings of [config, projects[0].config]) {
    settings.isolate = true;
    for (const pool of Object.values(settings.poolOptions ?? {})) if (pool) pool.isolate = true;
  }
}

// Has vitest start a worker for this file, and waits until that is ready for requests.
async function startWorker(vitest, specification) {
  const connection = once(workers, "connection");
  const ended = vitest.pool.runTests([specification], []).catch((error) => {
    console.error(error);
    process.exit(1);
  });
  const [socket] = await connection;
  const closed = new Promise((resolve) => socket.on("close", resolve));
  await once(socket, "data");
  socket.on("data", (text) => process.stdout.write(text));
  return {
    hasRun: false,
    ask: (line) => socket.write(`${line}\n`),
    // The socket closes with the worker, so by then a port that a test has left open is free too.
    end: () => Promise.all([socket.write("\n"), ended, closed]),
  };
}

async function passRequests(vitest, specification) {
  let worker = await startWorker(vitest, specification);
  process.stdout.write(READY);
  for await (const line of createInterface({ input: process.stdin })) {
    if (worker.hasRun && JSON.parse(line).is_cold) {
      await worker.end();
      worker = await startWorker(vitest, specification);
    }
    worker.hasRun = true;
    worker.ask(line);
  }
  process.exit(0);
}

let isServing = false;

// vitest hands its sequencer all the files that it would run. It is asked again for each worker that we start.
class Sequencer {
  constructor(vitest) {
    this.vitest = vitest;
  }

  shard(specifications) {
    return specifications;
  }

  sort(specifications) {
    if (isServing) return specifications;
    isServing = true;
    const files = specifications.map((it) => it.moduleId ?? it[1]);
    listSetupFiles([this.vitest, ...this.vitest.projects].map((it) => it.config));
    const why = obstacle(this.vitest, files);
    if (why) refuse(why);
    list(files);
    const { config } = this.vitest.projects[0];
    // An environment such as jsdom lasts as long as its worker, and a global setup as long as this process.
    if (config.environment !== "node") shared.tell({ keeps: "worker" });
    if ([config.globalSetup ?? []].flat().length > 0) shared.tell({ keeps: "process" });
    if (files.length > 1 && sharesWorkers(config)) shared.tell("joined");
    isolateWorkers(this.vitest);
    return passRequests(this.vitest, specifications[0]);
  }
}

process.env.REDDEN_SOCKET = join(tmpdir(), "requests");
const workers = createServer().listen(process.env.REDDEN_SOCKET);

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
  sequence: { ...options.sequence, sequencer: Sequencer },
});
process.exit(1);
