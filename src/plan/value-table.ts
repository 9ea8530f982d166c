import {
  boolValue,
  listValue,
  mapValue,
  nullValue,
  numberValue,
  objectValue,
  setValue,
  stringValue,
  tupleValue,
  unknownValue,
} from "../values/construct.js";
import { withMarks } from "../values/marks.js";
import { formatNumber, parseNumber, toSafeInteger } from "../values/number.js";
import { pack, unpack } from "../values/packed.js";
import { compareKeys } from "../values/text.js";
import {
  boolType,
  dynamicType,
  numberType,
  objectType,
  stringType,
  type Type,
  tupleType,
  typesEqual,
} from "../values/type.js";
import type { Marks, Value } from "../values/value.js";

/** A type whose parts are the numbers of earlier rows. */
export type TypeRow =
  | readonly ["string" | "number" | "bool" | "dynamic"]
  | readonly ["list" | "set" | "map", number]
  | readonly ["tuple", readonly number[]]
  | readonly ["object", readonly (readonly [string, number])[]];

/** A value that needs more than its data: it has another type than expected, or marks, or is unknown. */
interface Annotated {
  readonly type?: number;
  readonly marks?: Marks;
  /** True, or the packed value where it has refinements. */
  readonly unknown?: true | string;
  readonly data?: StoredValue;
}

/** A value without its type. An object is its members in the order of their names, a map its keys and members in turn. */
export type StoredValue = null | string | number | boolean | StoredValue[] | Annotated;

/** Rows that are stored once and referred to by number. */
export class Table<Row> {
  readonly rows: Row[] = [];
  private readonly numbers = new Map<string, number>();

  add(row: Row): number {
    const key = JSON.stringify(row);
    const number = this.numbers.get(key) ?? this.rows.push(row) - 1;
    this.numbers.set(key, number);
    return number;
  }
}

/** Throws where a file names a row or member that it does not hold. */
export function present<Found>(found: Found | undefined): Found {
  if (found === undefined) throw new RangeError("A part of the plan is missing.");
  return found;
}

function memberType(type: Type, step: string | number): Type {
  if ("element" in type) return type.element;
  if (type.kind === "tuple") return type.elements[Number(step)] ?? dynamicType;
  return (type.kind === "object" && type.attributes.get(String(step))) || dynamicType;
}

/** Stores values without repeating their types, which for a real provider are far larger than the values. */
export class ValueWriter {
  readonly types = new Table<TypeRow>();
  private readonly numbers = new Map<Type, number>();
  /** Neighbouring objects mostly have equal types, and comparing two costs far less than looking one up. */
  private latest?: { readonly type: Type; readonly number: number };

  write(value: Value, expected: Type = dynamicType): StoredValue {
    const isExpected = typesEqual(value.type, expected);
    if (isExpected && !value.marks && value.kind !== "unknown") return this.dataOf(value);
    const type = isExpected ? undefined : this.numberOf(value.type);
    const marks = value.marks || undefined;
    if (value.kind !== "unknown") return { type, marks, data: this.dataOf(value) };
    return { type, marks, unknown: value.refinements ? pack(value) : true };
  }

  private dataOf(value: Exclude<Value, { kind: "unknown" }>): StoredValue {
    switch (value.kind) {
      case "null":
        return null;
      case "string":
      case "bool":
        return value.value;
      case "number":
        return toSafeInteger(value.value) ?? formatNumber(value.value);
      case "map":
      case "object": {
        const data: StoredValue[] = [];
        for (const [key, member] of value.entries) {
          if (value.kind === "map") data.push(key);
          data.push(this.write(member, memberType(value.type, key)));
        }
        return data;
      }
      default:
        return value.items.map((item, index) => this.write(item, memberType(value.type, index)));
    }
  }

  private numberOf(type: Type): number {
    let number = this.numbers.get(type);
    if (number === undefined) {
      if (this.latest && typesEqual(type, this.latest.type)) return this.latest.number;
      number = this.types.add(this.rowOf(type));
      this.numbers.set(type, number);
      this.latest = { type, number };
    }
    return number;
  }

  private rowOf(type: Type): TypeRow {
    if ("element" in type) return [type.kind, this.numberOf(type.element)];
    if (type.kind === "tuple") return ["tuple", type.elements.map((element) => this.numberOf(element))];
    if (type.kind !== "object") return [type.kind];
    const attributes = [...type.attributes].sort(([a], [b]) => compareKeys(a, b));
    return ["object", attributes.map(([name, member]) => [name, this.numberOf(member)])];
  }
}

const SIMPLE_TYPES = { string: stringType, number: numberType, bool: boolType, dynamic: dynamicType };

export class ValueReader {
  private readonly types: Type[] = [];

  constructor(rows: readonly TypeRow[]) {
    for (const row of rows) this.types.push(this.typeOf(row));
  }

  read(stored: StoredValue, expected: Type = dynamicType): Value {
    if (stored === null || typeof stored !== "object" || Array.isArray(stored)) return this.valueOf(stored, expected);
    const type = stored.type === undefined ? expected : present(this.types[stored.type]);
    if (typeof stored.unknown === "string") return unpack(stored.unknown);
    const value = stored.unknown ? unknownValue(type) : this.valueOf(present(stored.data), type);
    return stored.marks ? withMarks(value, stored.marks) : value;
  }

  private valueOf(data: StoredValue, type: Type): Value {
    if (data === null) return nullValue(type);
    if (typeof data === "boolean") return boolValue(data);
    if (typeof data === "number") return numberValue(data);
    if (typeof data === "string")
      return type.kind === "number" ? numberValue(present(parseNumber(data))) : stringValue(data);
    const members = present(Array.isArray(data) ? data : undefined);
    const member = (index: number, expected: Type): Value => this.read(present(members[index]), expected);
    if (type.kind === "object") {
      const entries: [string, Value][] = [];
      for (const [name, expected] of type.attributes) entries.push([name, member(entries.length, expected)]);
      return objectValue(entries, type);
    }
    if (type.kind === "map") {
      const entries: [string, Value][] = [];
      for (let index = 0; index < members.length; index += 2)
        entries.push([String(members[index]), member(index + 1, type.element)]);
      return mapValue(entries, type.element);
    }
    const items = members.map((_, index) => member(index, memberType(type, index)));
    if (type.kind === "list") return listValue(items, type.element);
    return type.kind === "set" ? setValue(items, type.element) : tupleValue(items);
  }

  private typeOf(row: TypeRow): Type {
    const earlier = (number: number): Type => present(this.types[number]);
    if (row.length === 1) return SIMPLE_TYPES[row[0]];
    if (row[0] === "tuple") return tupleType(row[1].map(earlier));
    if (row[0] === "object") return objectType(row[1].map(([name, number]) => [name, earlier(number)]));
    return { kind: row[0], element: earlier(row[1]) };
  }
}
