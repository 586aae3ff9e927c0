import { InputError } from '#shared/errors';
import { isAllowed } from '#shared/network/blocks';
import { entryFor } from '#shared/network/hosts';
import type { Reach } from '#shared/network/reach';
import { portOf } from '../../http-proxy';

const HAS_SCHEME = /^(?:(?:https?|file):\/\/|about:)/i;
const LOCAL_HOST = /^(?:localhost|\d+(?:\.\d+){3}|\[::1\]|[\w.-]+:\d+)(?:[:/?#]|$)/i;
/** It does not end as a document's name does. */
const DOMAIN =
  /^(?:[\p{L}\d-]+\.)+(?!(?:html?|pdf|png|jpe?g|gif|svg|txt|md|json|xml|csv)(?:[/?#]|$))\p{L}{2,}(?:[/?#]|$)/iu;
const IN_HOME = /^(?:~|\/home\/user)\//;
const ON_DESKTOP = /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\]|sandbox)$/;

function addressOf(page: string): string | undefined {
  if (HAS_SCHEME.test(page)) return page;
  if (LOCAL_HOST.test(page)) return `http://${page}`;
  return DOMAIN.test(page) ? `https://${page}` : undefined;
}

/** A user may name a copied file by its path on their machine, or from inside the copied folder. */
function copiedAs(page: string, copied: Set<string>): string | undefined {
  const names = page.split(/[/\\]/).filter((name) => name !== '' && name !== '.');
  const endings = names.map((_, index) => names.slice(index).join('/'));
  const inside = [...copied].filter((path) => !path.includes('/')).map((top) => [top, ...names].join('/'));
  return [...endings, ...inside].find((path) => copied.has(path));
}

/** An address, or a path that starts with "~/". `copied` has the path of each copied file from the home folder. */
export function resolvePage(given: string, copied: Set<string>): string {
  const page = given.trim();
  if (copied.has(page)) return `~/${page}`;
  const address = addressOf(page);
  if (address && URL.canParse(address)) return new URL(address).href;
  for (const path of address ? [] : [page, page.replace(/[?#].*/s, '')]) {
    const file = copiedAs(path, copied);
    if (file) return `~/${file}${page.slice(path.length)}`;
  }
  if (IN_HOME.test(page)) return page.replace(IN_HOME, '~/');
  throw new InputError(
    `The page ${JSON.stringify(page)} is neither an address nor a copied file. Start it with https://, or copy the file too.`,
  );
}

/** Or the model would be told that the page is open, and be paid to look at an error. */
export function refuseUnreachable(page: string, { network, allow }: Reach): void {
  const url = /^https?:/.test(page) ? URL.parse(page) : null;
  if (network || !url || ON_DESKTOP.test(url.hostname)) return;
  const target = { host: url.hostname, port: portOf(url) };
  if (isAllowed(`${target.host}:${target.port}`, allow)) return;
  const why = allow ? 'its host is not among the allowed ones' : 'the network is off';
  throw new InputError(
    `The page ${page} cannot be opened, because ${why}. Allow ${entryFor(target)}, or leave the page out.`,
  );
}
