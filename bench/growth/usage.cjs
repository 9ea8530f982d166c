// Loaded into the measured command, which then writes down what it has used as it exits, and its profile if asked to.
const { writeFileSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");

const { USAGE_FILE, PROFILE_FILE } = process.env;

if (isMainThread) process.on("exit", () => writeFileSync(USAGE_FILE, JSON.stringify(process.resourceUsage())));

if (isMainThread && PROFILE_FILE) {
  const session = new (require("node:inspector").Session)();
  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.start");
  process.on("exit", () =>
    session.post("Profiler.stop", (_, { profile }) => writeFileSync(PROFILE_FILE, JSON.stringify(profile))),
  );
}
