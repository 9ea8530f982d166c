import type { ProviderSource } from "../../config/address.js";
import type { LookupRule } from "../../config/module.js";
import { parseRuleFile } from "../../config/rule-file.js";
import { BUILT_IN_LOOKUPS } from "../../graph/built-in-rules.js";
import { DiagnosticError, hasErrors } from "../../syntax/diagnostic.js";
import { checkLookupRules } from "../checking/lookup-rules.js";
import type { CommandContext } from "../walk/command-context.js";

const known = new WeakMap<CommandContext, Map<string, readonly LookupRule[]>>();

function parsed(source: ProviderSource, text: string): LookupRule[] {
  const { lookupRules, diagnostics } = parseRuleFile({ name: `the lookup rules of ${source}`, text });
  if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
  return lookupRules;
}

function gather(context: CommandContext, source: ProviderSource, type: string): LookupRule[] {
  const { configuration, providers, schemas } = context;
  const ofType = (rules: readonly LookupRule[]): LookupRule[] => rules.filter((rule) => rule.type === type);
  const declared = ofType(parsed(source, providers.factories.get(source)?.lookupRules ?? ""));
  const problems = checkLookupRules(declared, schemas);
  if (problems.length > 0) throw new DiagnosticError(problems);
  const files = (BUILT_IN_LOOKUPS.get(source) ?? []).filter((text) => text.includes(`lookup "${type}"`));
  // Built-in rules serve every version of a provider, and one that does not fit is no mistake of the user's.
  const builtIn = ofType(files.flatMap((text) => parsed(source, text))).filter(
    (rule) => checkLookupRules([rule], schemas).length === 0,
  );
  return [...ofType(configuration.lookupRules), ...declared, ...builtIn];
}

/** The rules for one type: the user's own, then the provider's, then the built-in ones. */
export function lookupRulesFor(context: CommandContext, source: ProviderSource, type: string): readonly LookupRule[] {
  const byType = known.get(context) ?? new Map<string, readonly LookupRule[]>();
  const rules = byType.get(`${source} ${type}`) ?? gather(context, source, type);
  known.set(context, byType.set(`${source} ${type}`, rules));
  return rules;
}
