// What an expression takes from around the configuration: the clock, files, credentials, and the folder that it runs in.
import { callsIn } from "../../eval/references.js";
import { holdsWithheld } from "../../syntax/literal.js";
import { textOf } from "../../syntax/source.js";
import { accessesIn, type Excerpt } from "./excerpt.js";
import { isCertain, leaf, type Reason, surest } from "./reason.js";
import { readsFiles, readsHome } from "./recorded-scope.js";

const CHANGES_EACH_TIME = /^(core::)?(timestamp|plantimestamp|uuid|bcrypt)$/;

const guess = (text: string): Reason => leaf(text, { isGuess: true });

function callReasons(name: string): Reason[] {
  if (CHANGES_EACH_TIME.test(name)) return [leaf(`${name}() gives another result in each run`)];
  if (name.startsWith("provider::") || readsHome(name)) return [guess(`${name}() may have given another result`)];
  return readsFiles(name) ? [guess(`what ${name}() reads may have changed: the journal keeps only .tf files`)] : [];
}

function folderReasons(old: Excerpt | undefined, now: Excerpt, calls: readonly string[]): Reason[] {
  const [was, is] = [old, now].map((it) => it?.scope.instance.moment.run.directory);
  if (was === undefined || was === is) return [];
  const move = `the run was in another folder: ${was} → ${is}`;
  if (calls.some((name) => /^(core::)?abspath$/.test(name)))
    return [leaf(`abspath() depends on the folder, and ${move}`)];
  // Under -chdir, `path.cwd` is not the folder that the journal has.
  const readsCwd = accessesIn(now).some(({ traversal }) => textOf(traversal.range) === "path.cwd");
  return readsCwd ? [guess(`path.cwd may have changed, since ${move}`)] : [];
}

const credentialReasons = (...excerpts: readonly (Excerpt | undefined)[]): Reason[] =>
  excerpts.some((it) => it?.expressions.some(({ range }) => holdsWithheld(range)))
    ? [guess("it may have been edited: it spells out a connection's credential, which the journal does not keep")]
    : [];

/** The surest of an excerpt's causes: those that its references gave, and those of its surroundings. */
export function withSurroundings(
  found: readonly Reason[],
  old: Excerpt | undefined,
  now: Excerpt | undefined,
): Reason[] {
  if (!now) return surest(found);
  const calls = [...new Set(now.expressions.flatMap(callsIn).map(({ name }) => name))];
  const around = [...calls.flatMap(callReasons), ...folderReasons(old, now, calls), ...credentialReasons(old, now)];
  const causes = surest([...found, ...around]);
  const [first, ...rest] = causes;
  if (!first || !isCertain(causes) || !calls.some((name) => /^(core::)?templatefile$/.test(name))) return causes;
  return [{ ...first, notes: [...(first.notes ?? []), "the template may have been edited too"] }, ...rest];
}
