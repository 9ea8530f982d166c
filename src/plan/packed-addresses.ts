/** Nothing for a block's single instance, a string key as an address spells it, or the first and last of a run of indexes. */
type Keys = null | string | [first: number, last: number];

/** Addresses, grouped by all that comes before their last key. It is plain JSON, and is stored in plans and journals. */
export type PackedAddresses = readonly (readonly [block: string, keys: readonly Keys[]])[];

const LAST_KEY = /\[(?:(\d+)|("(?:[^"\\]|\\.)*"))\]$/s;

/** It keeps their order, and is smallest if they are sorted. */
export function packAddresses(addresses: readonly string[]): PackedAddresses {
  const groups: [string, Keys[]][] = [];
  for (const address of addresses) {
    const [key = "", index, text = null] = LAST_KEY.exec(address) ?? [];
    const block = address.slice(0, address.length - key.length);
    const group = groups.at(-1);
    const keys = group?.[0] === block ? group[1] : [];
    if (!keys.length) groups.push([block, keys]);
    const last = keys.at(-1);
    if (index === undefined) keys.push(text);
    else if (Array.isArray(last) && last[1] + 1 === Number(index)) last[1]++;
    else keys.push([Number(index), Number(index)]);
  }
  return groups;
}

export const unpackAddresses = (packed: PackedAddresses): string[] =>
  packed.flatMap(([block, keys]) =>
    keys.flatMap((key) => {
      if (!Array.isArray(key)) return key === null ? block : `${block}[${key}]`;
      const [first, last] = key;
      return Array.from({ length: last - first + 1 }, (_, offset) => `${block}[${first + offset}]`);
    }),
  );

const MOST_KEYS_SHOWN = 6;

const keysText = (key: Keys): string => (Array.isArray(key) ? [...new Set(key)].join("-") : (key ?? ""));

const countOf = (key: Keys): number => (Array.isArray(key) ? key[1] - key[0] + 1 : 1);

/** A line for each block, such as `aws_subnet.a[0-6, 8]`. */
export const addressLines = (addresses: readonly string[]): string[] =>
  packAddresses(addresses).map(([block, keys]) => {
    const rest = keys.slice(MOST_KEYS_SHOWN).reduce((sum, key) => sum + countOf(key), 0);
    const shown = [...keys.slice(0, MOST_KEYS_SHOWN).map(keysText), ...(rest ? [`and ${rest} more`] : [])].join(", ");
    return shown ? `${block}[${shown}]` : block;
  });
