// Loaded into the measured process, which then reports on descriptor 3 what it has used.
process.on("exit", () => {
  if (!require("node:worker_threads").isMainThread) return;
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const usage = { seconds: (userCPUTime + systemCPUTime) / 1e6, mebibytes: Math.round(maxRSS / 1024) };
  require("node:fs").writeSync(3, JSON.stringify(usage));
});
