import { listValue, setValue, tupleValue, unknownValue } from "../../values/construct.js";
import { convert } from "../../values/convert.js";
import { withMarks } from "../../values/marks.js";
import { requireWithin } from "../../values/meter.js";
import { ValueError } from "../../values/path.js";
import { rangeOf } from "../../values/range.js";
import { dynamicType, listType, setType, type TupleType, type Type, tupleType } from "../../values/type.js";
import { unify } from "../../values/unify.js";
import { COLLECTION_EXTENT, isSequence, type Refinements, type SequenceValue, type Value } from "../../values/value.js";
import { ArgumentError, type ValueFunction } from "../scope.js";
import { elementType, fingerprint, isSetOfUnknownSize, marksOf, sequenceType } from "./members.js";
import { anyValue, define, type FunctionFamily, typed } from "./signature.js";

type Items = readonly Value[];

const set = (name: string) => typed<SequenceValue>(name, setType(dynamicType), { allowDynamic: true });

function commonSetType(...sets: Value[]): Type {
  const isUntypedEmpty = (value: Value): boolean =>
    isSequence(value) && value.items.length === 0 && elementType(value.type).kind === "dynamic";
  const types = sets.filter((value) => !isUntypedEmpty(value)).map((value) => elementType(value.type));
  const common = types.length === 0 ? dynamicType : unify(types);
  if (!common) throw new ValueError("the sets' elements have no type in common");
  return setType(common);
}

const operation = (combine: (left: Items, right: Items) => Items, toleratesUnknowns = false): ValueFunction =>
  define({
    parameters: [set("first_set")],
    variadic: set("other_sets"),
    returns: commonSetType,
    call(sets, type) {
      if (!toleratesUnknowns && sets.some((each) => each.hasUnknown)) return unknownValue(type);
      const converted = sets.map((each) => (convert(each, type) as SequenceValue).items);
      return setValue(converted.reduce(combine), elementType(type));
    },
  });

const filteredBy =
  (present: boolean) =>
  (left: Items, right: Items): Items => {
    const others = new Set(right.map(fingerprint));
    return left.filter((item) => others.has(fingerprint(item)) === present);
  };

function factorType(factor: Value, index: number): Type {
  const type = sequenceType(factor, index);
  if (type.kind !== "tuple") return type.element;
  const common = type.elements.length === 0 ? dynamicType : unify(type.elements);
  if (!common) throw new ArgumentError(index, "its elements have no type in common");
  return common;
}

function productType(...factors: Value[]): Type {
  if (factors.length < 2) throw new ValueError("at least two sets or lists are required");
  const row = tupleType(factors.map(factorType));
  return factors.some((factor) => factor.type.kind === "set") ? setType(row) : listType(row);
}

/** Terraform gives up on bounding the size beyond these. */
const LARGEST_BOUNDED_FACTOR = 1024;
const LARGEST_BOUNDED_PRODUCT = 2048;

function productBounds(factors: Items): Refinements {
  if (factors.some(isSetOfUnknownSize)) return {};
  const sizes = factors.map((factor) =>
    factor.type.kind === "tuple" ? factor.type.elements.length : (rangeOf(factor).maximumLength ?? Infinity),
  );
  const maximumLength = sizes.reduce((product, size) => product * size);
  if (Math.max(...sizes) > LARGEST_BOUNDED_FACTOR || maximumLength > LARGEST_BOUNDED_PRODUCT) return {};
  return { minimumLength: Math.min(1, maximumLength), maximumLength };
}

/** The last column changes fastest. */
function productRow(columns: readonly Items[], length: number, position: number): Value {
  let period = length;
  return tupleValue(
    columns.map((column) => {
      period /= column.length;
      return column[Math.floor(position / period) % column.length] as Value;
    }),
  );
}

const setProduct = define({
  parameters: [],
  variadic: anyValue("sets", { allowUnknown: true, allowMarked: true }),
  returns: productType,
  call(factors, type) {
    const marks = marksOf(factors);
    if (!factors.every(isSequence) || factors.some(isSetOfUnknownSize)) {
      return withMarks(unknownValue(type, productBounds(factors)), marks);
    }
    const length = factors.reduce((product, factor) => product * factor.items.length, 1);
    requireWithin("builtSize", length * (COLLECTION_EXTENT + factors.length));
    const rowType = elementType(type) as TupleType;
    const columns = factors.map(({ items }, index) =>
      items.map((item) => convert(item, rowType.elements[index] as Type)),
    );
    const rows = Array.from({ length }, (_, position) => productRow(columns, length, position));
    return withMarks((type.kind === "set" ? setValue : listValue)(rows, rowType), marks);
  },
});

export const setFunctions: FunctionFamily = {
  setintersection: operation(filteredBy(true)),
  setproduct: setProduct,
  setsubtract: { ...operation(filteredBy(false)), parameters: [set("a"), set("b")], variadic: undefined },
  setunion: operation((left, right) => left.concat(right), true),
};
