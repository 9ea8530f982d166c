import { availableParallelism } from "node:os";
import { defineConfig, type TestUserConfig } from "vitest/config";
import { hclText } from "./hcl-text.js";

/** What all the suites share. The limits on time are only there to end a hang, so they allow for a busy machine. */
export const suite = (settings: TestUserConfig) =>
  defineConfig({
    plugins: [hclText],
    test: {
      globalSetup: "test/support/build.ts",
      // By default Vitest leaves a core free, and so runs one file at a time on two.
      maxWorkers: Math.min(availableParallelism(), 8),
      // Loading src afresh for each file would take longer than most files do. So `vi.mock` cannot be used, since its
      // module may be loaded already. `vi.spyOn` on the module can, and is undone before the next test.
      isolate: false,
      restoreMocks: true,
      // Each Node that a test starts would read the extra certificates first, and no test leaves the machine.
      env: { NODE_EXTRA_CA_CERTS: "", CHECKPOINT_DISABLE: "1", AWS_EC2_METADATA_DISABLED: "true" },
      testTimeout: 300_000,
      hookTimeout: 300_000,
      expect: { poll: { timeout: 60_000 } },
      ...settings,
    },
  });
