import { lookup } from 'node:dns/promises';
import type { HostBlock } from '#shared/network/blocks';
import { covers, entryFor, type HostRule, isAddress, type Target } from '#shared/network/hosts';
import { asHost, isPublic, withoutBrackets } from './addresses';

export const LOOPBACK_ADDRESSES = ['127.0.0.1', '::1'];

export type Lookup = (name: string) => Promise<string[]>;

export const systemLookup: Lookup = async (name) =>
  (await lookup(name, { all: true })).map(({ address }) => address);

/**
 * Gives the addresses that a request may go to, which are none if its name is unknown, or says why it is blocked.
 * A name that is not allowed is never looked up, since the question alone would carry data out.
 */
export async function admit(
  target: Target,
  rules: HostRule[],
  resolve: Lookup,
): Promise<string[] | HostBlock> {
  const { host, port } = target;
  const isListed = (name: string): boolean => rules.some((rule) => covers(rule, { host: name, port }));
  const literal =
    host === 'localhost' ? LOOPBACK_ADDRESSES : isAddress(host) ? [withoutBrackets(host)] : undefined;
  if (!isListed(host))
    return { host: entryFor(target), privateAddress: literal?.find((each) => !isPublic(each)) };
  if (literal) return literal;

  const found = await resolve(host).catch((): string[] => []);
  const isGiven = (address: string): boolean =>
    isListed(asHost(address)) || (LOOPBACK_ADDRESSES.includes(address) && isListed('localhost'));
  const privateAddress = found.find((address) => !isPublic(address) && !isGiven(address));
  return privateAddress ? { host: entryFor(target), privateAddress } : found;
}
