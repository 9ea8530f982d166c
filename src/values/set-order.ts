import { reserve } from "./meter.js";
import { compareNumbers, formatNumber, type Numeric, toDouble } from "./number.js";
import { compareKeys, quoteString } from "./text.js";
import { isContainer, isWhollyKnown, type Value } from "./value.js";

/** Ten significant digits, in the notation of C's `%.10g`. */
function roughNumber(number: Numeric): string {
  const double = toDouble(number);
  if (double === 0) return "0";
  if (!Number.isFinite(double)) return formatNumber(number);
  const [digits = "", power = ""] = double.toExponential(9).split("e");
  const exponent = Number(power);
  if (exponent >= -4 && exponent < 10) return String(Number(`${digits}e${power}`));
  return `${Number(digits)}e${power[0]}${power.slice(1).padStart(2, "0")}`;
}

const exactNumber = (number: Numeric): string => (number === 0 ? "0" : formatNumber(number));

/** Terraform orders containers within a set by the bytes of this rendering, and users see that order. */
function sortKey(value: Value, writeNumber: (number: Numeric) => string): string {
  switch (value.kind) {
    case "unknown":
      return "?";
    case "null":
      return "~";
    case "bool":
      return value.value ? "T" : "F";
    case "number":
      return writeNumber(value.value);
    case "string":
      return quoteString(value.value);
    case "map":
    case "object": {
      let text = "";
      for (const [key, member] of value.entries) {
        text += `${value.kind === "map" ? `${quoteString(key)}:` : ""}${sortKey(member, writeNumber)};`;
      }
      return value.kind === "map" ? `{${text}}` : `<${text}>`;
    }
    default: {
      let text = "";
      for (const item of value.items) text += `${sortKey(item, writeNumber)};`;
      return value.kind === "tuple" ? `<${text}>` : `[${text}]`;
    }
  }
}

/** For each value in a member, while its key is being joined. */
const BYTES_OF_A_KEY = 128;

interface Member {
  readonly value: Value;
  readonly key: string;
}

const rank = (value: Value): number => (value.kind === "null" ? 2 : value.kind === "unknown" ? 1 : 0);

function compareMembers({ value: a, key: keyOfA }: Member, { value: b, key: keyOfB }: Member): number {
  if (a.kind === "string" && b.kind === "string") return compareKeys(a.value, b.value);
  if (a.kind === "number" && b.kind === "number") return compareNumbers(a.value, b.value);
  if (a.kind === "bool" && b.kind === "bool") return Number(a.value) - Number(b.value);
  return (
    rank(a) - rank(b) || compareKeys(keyOfA, keyOfB) || compareKeys(sortKey(a, exactNumber), sortKey(b, exactNumber))
  );
}

/** Sorts values of one type and drops repeats. Those that hold an unknown may yet differ, so they all stay. */
export function distinctInOrder(items: readonly Value[]): readonly Value[] {
  if (items.length < 2) return items;
  const members = items.map((value) => {
    if (!isContainer(value)) return { value, key: "" };
    reserve(BYTES_OF_A_KEY * value.extent);
    return { value, key: sortKey(value, roughNumber) };
  });
  members.sort(compareMembers);
  const distinct: Value[] = [];
  let previous: Member | undefined;
  for (const member of members) {
    if (!previous || !isWhollyKnown(member.value) || compareMembers(previous, member) !== 0) {
      distinct.push(member.value);
    }
    previous = member;
  }
  return distinct;
}
