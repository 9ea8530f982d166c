import { DEFAULT_TEST_DIRECTORY } from "../../config/tests/names.js";
import type { CommandTable } from "../command.js";
import { JSON_FLAG, LOOK_FLAGS, NOTE_FLAG, PARALLELISM_FLAG, VARIABLE_FLAGS } from "./flags.js";

export const TEST_COMMANDS: CommandTable = {
  test: {
    summary: "Run the module's tests, and destroy what they have made.",
    description: "The tests are the .tftest.hcl and .tftest.json files here and in the test directory.",
    streams: true,
    flags: {
      filter: { value: "FILE", help: "Only this test file. May be repeated." },
      "test-directory": { value: "DIR", help: `The test directory. The default is ${DEFAULT_TEST_DIRECTORY}.` },
      verbose: { help: "Show each run's plan or state." },
      "junit-xml": { value: "FILE", help: "Write a JUnit report too." },
      cleanup: { help: "Run no test, and destroy what earlier ones have left." },
      "journal-dir": { value: "DIR", help: "Keep the tests' states and journals here, and not in the module." },
      "allow-deferral": { help: "Defer unknown counts and keys, as apply does, instead of failing." },
      ...VARIABLE_FLAGS,
      ...PARALLELISM_FLAG,
      "run-parallelism": { value: "N", help: "How many parallel runs may overlap. The default is 10." },
      ...LOOK_FLAGS,
      ...NOTE_FLAG,
      ...JSON_FLAG,
    },
    refused: { "cloud-run": "cairn does not run tests on HCP Terraform." },
    load: async () => (await import("../commands/test.js")).test,
  },
};
