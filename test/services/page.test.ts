import { expect, test } from "vitest";
import { wireTo } from "../support/proxies.js";
import { countOf, open, textOf } from "../ui/browser/session.js";
import { pgStore } from "./backend-stores.js";
import { APPLY, cloneOf } from "./team.js";

test("in a browser, a teammate's run goes on, dies and is pruned, and a silent store shows until it is back", async () => {
  const store = await pgStore();
  const wire = await wireTo(store.environment.PG_CONN_STR);
  const teammate = await cloneOf(store).initialise();
  const own = await cloneOf({ ...store, environment: { PG_CONN_STR: wire.url } }, teammate).initialise();
  const { page, card, rows, served } = await open(own);
  const status = page.getByRole("status");
  await page.getByText("Nothing has run here yet").waitFor();

  const held = await teammate.holdAt("create db", "before", APPLY);
  await card("sim_thing.net: applied").waitFor();
  await card("sim_thing.db: applying").waitFor();
  await textOf(status).toBe("running");
  const lane = rows("Timeline").filter({ hasText: "sim_thing.db" });
  await textOf(lane).toMatch(/\d s/);
  const earlier = await lane.innerText();
  await textOf(lane).not.toBe(earlier);
  teammate.powerOff(held.child);
  await textOf(status).toBe("interrupted");
  await card("sim_thing.db: in doubt").waitFor();
  held.release();

  await teammate.succeed("resolve -retry sim_thing.db");
  await teammate.succeed(APPLY);
  await card("sim_thing.db: applied").waitFor();
  await teammate.succeed(`journal prune -auto-approve -before=${new Date(Date.now() + 1).toISOString()}`);
  await textOf(rows("Runs").first()).toContain("journal prune");
  await countOf(rows("Runs").filter({ hasText: "interrupted" })).toBe(0);

  expect(await page.getByRole("alert").count()).toBe(0);
  wire.isSilent = true;
  await textOf(page.getByRole("alert")).toContain("This page is out of date");
  await teammate.succeed("destroy -auto-approve");
  wire.isSilent = false;
  await card("sim_thing.db: destroyed").waitFor({ timeout: 60_000 });
  await countOf(page.getByRole("alert")).toBe(0);
  await page.close();
  served.child.kill("SIGINT");
  await served.result;
});

test("in a browser, runs that a restore has taken from the shared journal leave the page", async () => {
  const store = await pgStore();
  const teammate = await cloneOf(store).initialise();
  const own = await cloneOf(store, teammate).initialise();
  await teammate.succeed(APPLY);
  const restore = await store.backUp();
  await teammate.succeed("destroy -auto-approve");
  const { page, card, rows } = await open(own);
  await card("sim_thing.db: destroyed").waitFor();
  await restore();
  await card("sim_thing.db: applied").waitFor();
  await countOf(rows("Runs")).toBe(1);
  await countOf(page.getByRole("alert")).toBe(0);
});
