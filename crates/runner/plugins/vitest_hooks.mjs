// A package is loaded once in a worker. The hooks that it registers on import, as Testing Library does with its
// clean-up, would so be missing from every run but the first.
const HOOKS = ["beforeAll", "beforeEach", "afterEach", "afterAll"];

// Whether node is loading a package, and no code of the project has asked for the hook.
function isPackageLoading() {
  // The file that awaits the import is in the stack too.
  const frames = new Error().stack.split("\n").filter((line) => /:\d+:\d+/.test(line) && !line.includes("at async "));
  const isOfAPackage = (frame) => frame.includes("node_modules") || frame.includes("node:");
  return frames.some((frame) => frame.includes("node:internal/modules")) && frames.every(isOfAPackage);
}

// Gives a function that registers them again, while a file is being collected.
export function keepHooksOfPackages() {
  const kept = [];
  for (const name of HOOKS.filter((it) => typeof globalThis[it] === "function")) {
    globalThis[name] = new Proxy(globalThis[name], {
      apply(register, self, args) {
        if (isPackageLoading()) kept.push(() => register(...args));
        return Reflect.apply(register, self, args);
      },
    });
  }
  return () => {
    for (const register of kept) register();
  };
}
