// Versions and constraints by Terraform's rules. npm's semver does not fit: it has no `!=`, gives `~>` another meaning,
// and refuses versions with more or fewer than three numbers.

/** The release of Terraform whose language cairn speaks, and that it names in what it writes. */
export const TERRAFORM_VERSION = "1.16.7";

/** The releases that cairn stands in for, oldest first. A repository that is pinned to any of them runs. */
export const TERRAFORM_RELEASES: readonly string[] = [
  ...[5, 6, 7, 8, 9].map((patch) => `1.15.${patch}`),
  ...[0, 1, 2, 3, 4, 5, 6].map((patch) => `1.16.${patch}`),
  TERRAFORM_VERSION,
];

export interface ParsedVersion {
  /** The numbers between the dots, as many as were written. Missing ones count as zero. */
  readonly numbers: readonly number[];
  /** Empty for a release. */
  readonly prerelease: string;
}

export interface VersionConstraint {
  readonly operator: "=" | "!=" | ">" | ">=" | "<" | "<=" | "~>";
  readonly version: ParsedVersion;
}

const VERSION = /^v?(\d+(?:\.\d+)*)(?:-([\dA-Za-z.-]+))?(?:\+[\dA-Za-z.-]+)?$/;
const OPERATOR = /^(?:!=|>=|<=|~>|=|>|<)/;

export function parseVersion(text: string): ParsedVersion | undefined {
  const [, numbers, prerelease = ""] = VERSION.exec(text) ?? [];
  return numbers === undefined ? undefined : { numbers: numbers.split(".").map(Number), prerelease };
}

export function compareVersions(a: ParsedVersion, b: ParsedVersion): number {
  for (let index = 0; index < Math.max(a.numbers.length, b.numbers.length); index++) {
    const difference = (a.numbers[index] ?? 0) - (b.numbers[index] ?? 0);
    if (difference !== 0) return difference;
  }
  if (a.prerelease === "" || b.prerelease === "") return b.prerelease.length - a.prerelease.length;
  return comparePrereleases(a.prerelease.split("."), b.prerelease.split("."));
}

function comparePrereleases(a: readonly string[], b: readonly string[]): number {
  const index = a.findIndex((part, at) => part !== b[at]);
  const [left, right] = [a[index], b[index]];
  if (left === undefined || right === undefined) return a.length - b.length;
  const [leftIsNumber, rightIsNumber] = [/^\d+$/.test(left), /^\d+$/.test(right)];
  if (leftIsNumber && rightIsNumber) return Number(left) - Number(right);
  if (leftIsNumber !== rightIsNumber) return leftIsNumber ? -1 : 1;
  return left < right ? -1 : 1;
}

/** Reads a list such as `>= 1.2, < 2`. Undefined if any part is malformed; empty text constrains nothing. */
export function parseConstraints(text: string): VersionConstraint[] | undefined {
  if (text.trim() === "") return [];
  const constraints: VersionConstraint[] = [];
  for (const part of text.split(",").map((untrimmed) => untrimmed.trim())) {
    const operator = OPERATOR.exec(part)?.[0] as VersionConstraint["operator"] | undefined;
    const version = parseVersion(part.slice(operator?.length).trim());
    if (!version) return undefined;
    constraints.push({ operator: operator ?? "=", version });
  }
  return constraints;
}

/** A prerelease is only ever chosen by naming it exactly. */
export function satisfies(version: ParsedVersion, constraints: readonly VersionConstraint[]): boolean {
  if (version.prerelease !== "" && !constraints.some(({ operator }) => operator === "=")) return false;
  return constraints.every((constraint) => meets(version, constraint));
}

/** For a module's version and for `required_version`, unlike for a provider, `~> 1` sets no upper bound. */
export function allowsModule(constraint: string | undefined, text: string): boolean {
  const version = parseVersion(text);
  const constraints = parseConstraints(constraint?.replace(/~>(?=\s*v?\d+\s*(?:,|$))/g, ">=") ?? "");
  return version !== undefined && constraints !== undefined && satisfies(version, constraints);
}

function meets(version: ParsedVersion, { operator, version: bound }: VersionConstraint): boolean {
  const order = compareVersions(version, bound);
  switch (operator) {
    case "=":
      return order === 0;
    case "!=":
      return order !== 0;
    case ">":
      return order > 0;
    case ">=":
      return order >= 0;
    case "<":
      return order < 0;
    case "<=":
      return order <= 0;
    case "~>": {
      const fixed = bound.numbers.slice(0, Math.max(1, bound.numbers.length - 1));
      return order >= 0 && fixed.every((number, index) => number === (version.numbers[index] ?? 0));
    }
  }
}

const OPERATOR_ORDER = [">", ">=", "=", "~>", "<=", "<", "!="];

/** All the constraints as one list, in the normal form that lock files and JSON plans use. */
export function formatConstraints(texts: readonly string[]): string {
  const constraints = texts.flatMap((text) => parseConstraints(text) ?? []);
  constraints.sort(
    (a, b) =>
      compareVersions(a.version, b.version) ||
      OPERATOR_ORDER.indexOf(a.operator) - OPERATOR_ORDER.indexOf(b.operator) ||
      b.version.numbers.length - a.version.numbers.length,
  );
  return [...new Set(constraints.map(formatConstraint))].join(", ");
}

function formatConstraint({ operator, version: { numbers, prerelease } }: VersionConstraint): string {
  const length = operator === "~>" && numbers.length < 3 ? 2 : 3;
  const version = [...numbers, 0, 0].slice(0, length).join(".") + (prerelease && `-${prerelease}`);
  return operator === "=" ? version : `${operator} ${version}`;
}
