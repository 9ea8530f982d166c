import { expect, test } from "vitest";
import { BACKENDS } from "../../src/backends/registry.js";
import { testContract } from "./contract.js";
import { REGISTERED, UNREGISTERED } from "./drivers.js";

test("each backend of the registry has an entry in test/backends/drivers.ts", () => {
  expect(Object.keys(REGISTERED).sort()).toEqual(Object.keys(BACKENDS).sort());
});

// test/services/contract.test.ts runs the others.
for (const entry of [...Object.values(REGISTERED), ...UNREGISTERED]) if (!entry.needsServers) testContract(entry);
