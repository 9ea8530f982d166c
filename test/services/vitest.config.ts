import { suite } from "../support/vitest-settings.js";

export default suite({
  include: ["test/services/**/*.test.ts"],
  // Leases in these tests are short, and a starved process would lose its own.
  fileParallelism: false,
  isolate: true,
  // The tests of lookup rules spend most of their time in the pauses of the AWS provider.
  maxConcurrency: 8,
});
