import { listType, stringType } from "../../values/type.js";
import { ArgumentError } from "../scope.js";
import { lazyLibrary, remembering } from "./lazy.js";
import { bigInteger, define, type FunctionFamily, integer, stringFunction, text } from "./signature.js";
import { stringList } from "./strings.js";

const addresses = lazyLibrary<typeof import("ipaddr.js")>("ipaddr.js");

interface Network {
  readonly first: bigint;
  readonly prefixLength: number;
  readonly bits: 32 | 128;
}

const DOTTED = /(?<=^|:)\d+\.\d+\.\d+\.\d+$/;
const LONGEST_EXTENSION = 32;

const sizeOf = (hostBits: number): bigint => 1n << BigInt(hostBits);

/** Parses an IP address. IPv4 is read here, since ipaddr.js takes a leading zero for octal and Terraform does not. */
function addressBytes(address: string): number[] | undefined {
  const dotted = DOTTED.exec(address)?.[0];
  const octets = dotted?.split(".").map(Number) ?? [];
  if (octets.some((octet) => octet > 255)) return undefined;
  if (dotted === address) return octets;
  const hexadecimal = Buffer.from(octets).toString("hex").replace(/^.{4}/, "$&:");
  const groups = address.replace(DOTTED, hexadecimal).replace(/\b0+(?=\w)/g, "");
  const { IPv6 } = addresses();
  return /^[\da-f:]+$/i.test(groups) && IPv6.isValid(groups) ? IPv6.parse(groups).toByteArray() : undefined;
}

const parseNetwork = remembering((prefix: string): Network => {
  const [, address = "", length] = /^([^/]*)\/(\d+)$/.exec(prefix) ?? [];
  const bytes = addressBytes(address);
  const bits = bytes?.length === 4 ? 32 : 128;
  const prefixLength = Number(length);
  if (!bytes || prefixLength > bits) {
    throw new ArgumentError(0, "a network in CIDR notation is required, such as 10.0.0.0/16 or fd00::/56");
  }
  const number = bytes.reduce((total, byte) => (total << 8n) | BigInt(byte), 0n);
  return { first: number - (number % sizeOf(bits - prefixLength)), prefixLength, bits };
});

const isMappedIpv4 = (address: bigint, bits: number): boolean => bits === 128 && address >> 32n === 0xffffn;

function formatAddress(address: bigint, bits: number): string {
  if (bits === 32 || isMappedIpv4(address, bits)) {
    const number = Number(address & 0xffffffffn);
    return [24, 16, 8, 0].map((shift) => (number >>> shift) & 0xff).join(".");
  }
  const bytes = Buffer.from(address.toString(16).padStart(32, "0"), "hex");
  return new (addresses().IPv6)([...bytes]).toRFC5952String();
}

const formatNetwork = ({ first, prefixLength, bits }: Network): string =>
  `${formatAddress(first, bits)}/${isMappedIpv4(first, bits) ? prefixLength - 96 : prefixLength}`;

function host(prefix: string, number: bigint): string {
  const { first, prefixLength, bits } = parseNetwork(prefix);
  const size = sizeOf(bits - prefixLength);
  if (number >= size || number < -size) throw new ArgumentError(1, "the network has no host with this number");
  const offset = number < 0n ? size + number : number;
  // In an IPv4-mapped network Terraform counts in the first 32 bits of the address, not the last.
  return formatAddress(first + (isMappedIpv4(first, bits) ? offset << 96n : offset), bits);
}

function netmask(prefix: string): string {
  const { first, prefixLength, bits } = parseNetwork(prefix);
  if (bits === 128 && !isMappedIpv4(first, bits)) throw new ArgumentError(0, "only IPv4 networks have netmasks");
  return formatAddress(sizeOf(bits) - sizeOf(bits - prefixLength), bits);
}

function extendedLength({ prefixLength, bits }: Network, newBits: number, index: number): number {
  const extended = prefixLength + newBits;
  if (extended < 0 || extended > bits) throw new ArgumentError(index, `the prefix must stay within ${bits} bits`);
  return extended;
}

function subnet(prefix: string, newBits: number, number: bigint): string {
  const network = parseNetwork(prefix);
  const prefixLength = extendedLength(network, newBits, 1);
  if (number < 0n || (number > 0n && number >= sizeOf(newBits))) {
    throw new ArgumentError(2, "the number must not be negative, and must fit in the new bits");
  }
  return formatNetwork({
    ...network,
    first: network.first + number * sizeOf(network.bits - prefixLength),
    prefixLength,
  });
}

const subnets = define({
  parameters: [text("prefix")],
  variadic: integer("newbits"),
  returns: listType(stringType),
  call([prefix, ...extensions]) {
    const network = parseNetwork(prefix);
    const end = network.first + sizeOf(network.bits - network.prefixLength);
    let free = network.first;
    const allocated = extensions.map((newBits, index) => {
      if (newBits < 1 || newBits > LONGEST_EXTENSION) {
        throw new ArgumentError(index + 1, `it must be from 1 to ${LONGEST_EXTENSION}`);
      }
      const prefixLength = extendedLength(network, newBits, index + 1);
      const size = sizeOf(network.bits - prefixLength);
      const first = ((free + size - 1n) / size) * size;
      free = first + size;
      if (free > end) throw new ArgumentError(index + 1, "the network has no room left for this subnet");
      return formatNetwork({ ...network, first, prefixLength });
    });
    return stringList(allocated);
  },
});

export const networkFunctions: FunctionFamily = {
  cidrhost: stringFunction([text("prefix"), bigInteger("hostnum")], host),
  cidrnetmask: stringFunction([text("prefix")], netmask),
  cidrsubnet: stringFunction([text("prefix"), integer("newbits"), bigInteger("netnum")], subnet),
  cidrsubnets: subnets,
};
