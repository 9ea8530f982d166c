// The differences that docs/compatibility.md lists. Each gets a difference, the step, and what both engines did in it.
const isDestroy = (step) => /destroy/.test(step);
const listIn = (text) => (text === "nothing" ? [] : JSON.parse(text));
const isWithin = (part, whole) => listIn(part).every((member) => listIn(whole).includes(member));

const callsIn = ({ messages = [] }, type) =>
  messages.filter((it) => it.type === type).map(({ hook }) => `${hook.action} ${hook.resource.addr}`);

/** A call has failed in an instance of a repeated module, and cairn has made all of Terraform's calls and more. */
function wentFurther(terraform, cairn) {
  const [expected, actual] = [terraform, cairn].map((facts) => callsIn(facts, "apply_start"));
  return (
    terraform.exit === cairn.exit &&
    callsIn(terraform, "apply_errored").some((call) => /module\.[\w-]+\[/.test(call)) &&
    expected.every((call) => actual.includes(call)) &&
    actual.some((call) => !expected.includes(call))
  );
}

const DEPARTURES = {
  "cairn names a later release of Terraform": ({ path }) =>
    path.endsWith("/terraform_version") || path.startsWith("/messages/version"),

  "a forgotten object is not among the planned values, as from Terraform 1.15.6": ({ path, actual }, _, __, cairn) =>
    path.startsWith("/plan/planned_values/") &&
    actual === "nothing" &&
    cairn.plan.resource_changes.some(({ address, change }) => change.actions[0] === "forget" && path.includes(address)),

  "an imported or moved object is stored with more dependencies": ({ path, expected, actual }) =>
    /\/(depends_on|dependencies)$/.test(path) && isWithin(expected, actual),

  "a write that fails has its postconditions unknown": ({ path, actual }, _, terraform) =>
    /^\/(state\/check_results|shown\/checks)\/.*\/status$/.test(path) && actual === '"unknown"' && terraform.hasFailed,

  "an object that a failure left behind keeps its sensitive marks": ({ path, expected, actual }, _, terraform) =>
    terraform.hasFailed &&
    (path.endsWith("/sensitive_attributes")
      ? isWithin(expected, actual)
      : /^\/(shown|plan\/prior_state).*\/sensitive_values\/|\/before_sensitive\//.test(path) && actual === "true"),

  "each delete of a deposed object has its end, and is counted": ({ path }, step, _, cairn) =>
    /^(! )?(apply|destroy)/.test(step) &&
    /^\/messages\/(apply_(complete|errored)|change_summary.*remove)/.test(path) &&
    cairn.said.includes("deposed"),

  "a read that fails has its end": ({ path, expected, actual }) =>
    path.startsWith("/messages/apply_errored") && expected === "nothing" && actual.includes('"action":"read"'),

  "an import that finds nothing is not announced": ({ path, actual }, _, terraform) =>
    path.startsWith("/messages/refresh_") &&
    actual === "nothing" &&
    terraform.said.includes("non-existent remote object"),

  "a delete starts after its provisioners": ({ path, actual }, _, terraform) =>
    /^\/messages\/apply_(start|errored)/.test(path) &&
    actual === "nothing" &&
    terraform.messages.some(({ type }) => type === "provision_errored"),

  "an ephemeral resource is opened only when something needs it": ({ path }) =>
    path.startsWith("/messages/ephemeral_op_"),

  "a destroy reads only what it deletes, and the data sources that its providers need": (difference, step) =>
    isDestroy(step) &&
    (/^\/messages\/(refresh_|apply_(start|complete)(\/<.*data\.|$))/.test(difference.path) ||
      /^\/plan\/prior_state\/.*<([^>]*\.)?data\./.test(difference.path) ||
      (/-target/.test(step) && /^\/plan\/prior_state\/.*\/values\//.test(difference.path)) ||
      (difference.path === "/plan/relevant_attributes" && isWithin(difference.expected, difference.actual))),

  "a failure in one instance of a module skips nothing in another": (_, __, terraform, cairn) =>
    wentFurther(terraform, cairn),

  "where Terraform finds a cycle, cairn finds an order": (_, __, terraform) => terraform.said.includes("Cycle: "),
};

/** The departure that explains a difference, if one does. */
export const departureOf = (...facts) => Object.keys(DEPARTURES).find((name) => DEPARTURES[name](...facts));
