// What the looks before creates add to an undisturbed apply of test/kit/aws, with the real AWS provider on moto.
// Usage, after a build and `test/kit/install-peers --aws`: node bench/first-look.mjs [PAIRS]
import { cpSync } from "node:fs";
import { AWS_ENVIRONMENT, isolate, startAws } from "../test/kit/lib/moto.mjs";
import { ROOT, Workspace } from "../test/kit/lib/workspace.mjs";

const ALLOWED_SHARE = 0.1;
const pairs = Number(process.argv[2] ?? 3);

async function measure(look) {
  const [cloud, workspace] = [await startAws(), new Workspace()];
  try {
    cpSync(`${ROOT}aws`, workspace.dir, { recursive: true });
    Object.assign(workspace.env, AWS_ENVIRONMENT);
    await workspace.init("cairn");
    let calls = 0;
    cloud.route = (_, deliver) => {
      calls++;
      return deliver();
    };
    const words = ["apply", "-auto-approve", `-look=${look}`];
    const { code, stderr, seconds } = await workspace.exec("cairn", words, { timeoutMs: 900_000 });
    if (code !== 0) throw new Error(stderr);
    return { look, seconds, calls };
  } finally {
    await cloud.stop();
    workspace.remove();
  }
}

isolate();
const runs = [];
for (let pair = 0; pair < pairs; pair++) {
  for (const look of pair % 2 ? [true, false] : [false, true]) runs.push(await measure(look));
}

function median(look, field) {
  const values = runs.flatMap((run) => (run.look === look ? run[field] : [])).sort((a, b) => a - b);
  return values[Math.floor(values.length / 2)];
}

for (const look of [false, true]) {
  console.log(`-look=${look}: ${median(look, "seconds").toFixed(1)} s, ${median(look, "calls")} calls`);
}
const share = median(true, "seconds") / median(false, "seconds") - 1;
console.log(`The first look adds ${(100 * share).toFixed(1)}%. It may add ${100 * ALLOWED_SHARE}%.`);
process.exitCode = share <= ALLOWED_SHARE ? 0 : 1;
