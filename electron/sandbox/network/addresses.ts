import { BlockList, isIP } from 'node:net';

function blockList(family: 'ipv4' | 'ipv6', ranges: string[]): BlockList {
  const list = new BlockList();
  for (const [network = '', bits] of ranges.map((range) => range.split('/')))
    list.addSubnet(network, Number(bits), family);
  return list;
}

/** What IANA's registry of special addresses does not call globally reachable, and multicast. */
const SPECIAL_V4 = blockList('ipv4', [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.0.2.0/24',
  '192.88.99.0/24',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '198.51.100.0/24',
  '203.0.113.0/24',
  '224.0.0.0/3',
]);
const GLOBAL_V6 = blockList('ipv6', ['2000::/3']);
/** Teredo and 6to4, which lead to any IPv4 address, and the ranges for documentation. */
const SPECIAL_V6 = blockList('ipv6', ['2001::/23', '2001:db8::/32', '2002::/16', '3fff::/20']);
/** An IPv4 address in IPv6 form: mapped, or behind NAT64. */
const EMBEDDED_V4 = /^\[(?:::ffff:|64:ff9b::)([\da-f]{1,4}):([\da-f]{1,4})\]$/;

export function withoutBrackets(host: string): string {
  return host.replace(/^\[|\]$/g, '');
}

/** An address as a list of allowed hosts spells it. */
export function asHost(address: string): string {
  return isIP(address) === 6 ? new URL(`http://[${address.replace(/%.*/, '')}]`).hostname : address;
}

/** Whether an address is on the internet. Anything that is no address is not. */
export function isPublic(address: string): boolean {
  if (isIP(address) === 4) return !SPECIAL_V4.check(address, 'ipv4');
  if (isIP(address) !== 6) return false;
  const host = asHost(address);
  const halves = EMBEDDED_V4.exec(host)?.slice(1);
  if (halves)
    return isPublic(Buffer.from(halves.map((half) => half.padStart(4, '0')).join(''), 'hex').join('.'));
  const plain = withoutBrackets(host);
  return GLOBAL_V6.check(plain, 'ipv6') && !SPECIAL_V6.check(plain, 'ipv6');
}
