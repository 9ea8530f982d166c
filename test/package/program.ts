// Type-checked against the installed package, and never run.
import { defineProvider, type JournalEvent, openProject, type RunResult } from "cairn";

const queues = defineProvider({
  resources: {
    queue: {
      attributes: { name: { type: "string", required: true }, url: { type: "string", computed: true } },
      create: ({ name }) => ({ url: `queue://${name.toLowerCase()}` }),
      delete: () => {},
    },
  },
});

const project = openProject({ directory: ".", providers: { "example/queue": queues } });
project.events.subscribe(({ seq, to }: JournalEvent) => console.log(seq.toFixed(), to));
const { plan } = await project.plan({ variables: { size: 2 }, signal: AbortSignal.timeout(1000) });
const result: RunResult = plan ? await project.applyPlan(plan) : await project.resume();
console.log(result.counts.added);

// @ts-expect-error The types are real ones, so a mistake is noticed.
await project.apply({ mode: "delete" });
// @ts-expect-error What only the command line uses is no part of the library.
await project.reading(() => {});
