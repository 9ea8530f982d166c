import { stringValue, unknownValue } from "../../values/construct.js";
import { stringType } from "../../values/type.js";
import { ArgumentError } from "../scope.js";
import type { FunctionHost } from "./signature.js";
import { countFunction, define, type FunctionFamily, stringFunction, text } from "./signature.js";
import {
  formatOffset,
  formatTimestamp,
  padded,
  type Timestamp,
  timestampAt,
  timestampOf,
  wallClock,
} from "./timestamp.js";

const STRICT = /^(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:Z|([+-](?:[01]\d|2[0-3]):[0-5]\d))$/;

/** timecmp alone takes a few forms that RFC 3339 does not. */
const LENIENT = /^(\d{4})-(\d\d)-(\d\d)T(\d\d?):(\d\d):(\d\d)(?:[.,](\d+))?(?:Z|([+-]\d\d:\d\d))$/;

function parseTimestamp(written: string, index: number, form = STRICT): Timestamp {
  const timestamp = timestampOf(form.exec(written));
  if (timestamp) return timestamp;
  throw new ArgumentError(index, "a real date and time in RFC 3339 form is required, such as 2031-07-04T08:30:00Z");
}

const UNIT_NANOSECONDS: Readonly<Record<string, number>> = {
  ns: 1,
  us: 1e3,
  "\u00b5s": 1e3,
  "\u03bcs": 1e3,
  ms: 1e6,
  s: 1e9,
  m: 60e9,
  h: 3600e9,
};

const DURATION_TERM = /(?=\.?\d)(\d*)(?:\.(\d*))?(ns|[u\u00b5\u03bcm]s|[smh])/gy;

function parseDuration(written: string): bigint {
  const unsigned = written.replace(/^[+-]/, "");
  if (unsigned === "0") return 0n;
  if (unsigned === "" || unsigned.replace(DURATION_TERM, "") !== "") {
    throw new ArgumentError(1, "a duration such as 1h30m is required; the units are ns, us, ms, s, m and h");
  }
  let total = 0n;
  for (const [, whole = "", fraction = "", unit = ""] of unsigned.matchAll(DURATION_TERM)) {
    const scale = UNIT_NANOSECONDS[unit] ?? 1;
    const places = fraction.slice(0, 19);
    total += BigInt(whole) * BigInt(scale) + BigInt(Math.trunc(Number(places) * (scale / 10 ** places.length)));
  }
  const duration = written.startsWith("-") ? -total : total;
  if (BigInt.asIntN(64, duration) !== duration) throw new ArgumentError(1, "a duration may be at most 292 years");
  return duration;
}

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

function dateFields(timestamp: Timestamp): ReadonlyMap<string, string> {
  const clock = wallClock(timestamp);
  const offset = timestamp.offsetMinutes;
  const month = MONTHS[clock.getUTCMonth()] ?? "";
  const weekday = WEEKDAYS[clock.getUTCDay()] ?? "";
  const half = clock.getUTCHours() < 12 ? "AM" : "PM";
  const fields = new Map([
    ["YYYY", padded(clock.getUTCFullYear(), 4)],
    ["YY", padded(clock.getUTCFullYear() % 100)],
    ["MMMM", month],
    ["MMM", month.slice(0, 3)],
    ["EEEE", weekday],
    ["EEE", weekday.slice(0, 3)],
    ["AA", half],
    ["aa", half.toLowerCase()],
    ["ZZZZZ", formatOffset(offset, ":")],
    ["ZZZZ", formatOffset(offset, "")],
    ["ZZZ", offset === 0 ? "UTC" : formatOffset(offset, "")],
    ["Z", offset === 0 ? "Z" : formatOffset(offset, ":")],
  ]);
  const numbers = {
    M: clock.getUTCMonth() + 1,
    D: clock.getUTCDate(),
    h: clock.getUTCHours(),
    H: clock.getUTCHours() % 12 || 12,
    m: clock.getUTCMinutes(),
    s: clock.getUTCSeconds(),
  };
  for (const [letter, number] of Object.entries(numbers)) {
    fields.set(letter, String(number)).set(letter + letter, padded(number));
  }
  return fields;
}

function formatDate(format: string, written: string): string {
  const fields = dateFields(parseTimestamp(written, 1));
  return format.replace(/''|'(?:[^']|'')*'?|([A-Za-z])\1*/g, (token, letter?: string) => {
    if (letter) {
      const field = fields.get(token);
      if (field !== undefined) return field;
      const known = [...fields.keys()].join(", ");
      throw new ArgumentError(0, `letters must be in single quotes unless they are one of ${known}`);
    }
    if (token === "''") return "'";
    if (token.length === 1 || !token.endsWith("'")) throw new ArgumentError(0, "a single quote is never closed");
    return token.slice(1, -1).replace(/'(')?/g, "'");
  });
}

function addTime(written: string, duration: string): string {
  const start = parseTimestamp(written, 0);
  return formatTimestamp({ ...start, nanoseconds: start.nanoseconds + parseDuration(duration) });
}

const compareTimes = (a: string, b: string): number =>
  Math.sign(Number(parseTimestamp(a, 0, LENIENT).nanoseconds - parseTimestamp(b, 1, LENIENT).nanoseconds));

export const timeFunctions = (host: FunctionHost): FunctionFamily => ({
  formatdate: stringFunction([text("format"), text("time")], formatDate),
  plantimestamp: define({
    parameters: [],
    returns: stringType,
    mayBeNull: true,
    call: () =>
      host.planTime === undefined ? unknownValue(stringType) : stringValue(formatTimestamp(timestampAt(host.planTime))),
  }),
  timeadd: { ...stringFunction([text("timestamp"), text("duration")], addTime), refinements: undefined },
  timecmp: countFunction([text("timestamp_a"), text("timestamp_b")], compareTimes),
  timestamp: { ...stringFunction([], () => formatTimestamp(timestampAt(host.now()))), impure: true },
});
