import { join } from "node:path";
import { inject, vi } from "vitest";
import { testContract } from "../backends/contract.js";
import { REGISTERED } from "../backends/drivers.js";

// A driver's thread is a bundle, which lies beside the built command and not beside the sources.
vi.mock("node:module", async (importOriginal) => {
  const original = await importOriginal<typeof import("node:module")>();
  const createRequire = (from: string) =>
    original.createRequire(from.endsWith("store-thread.ts") ? join(inject("packageDirectory"), "dist/cairn.js") : from);
  return { ...original, createRequire };
});

for (const entry of Object.values(REGISTERED)) if (entry.needsServers) testContract(entry);
