import type { Session } from 'electron';
import { ANTHROPIC_URL } from '#shared/models/providers';

const LOOPBACK = ['localhost', '127.0.0.1', '::1'];
const SCHEMES: Record<string, string> = { PROXY: 'http', HTTPS: 'https' };

function isSet(name: string): boolean {
  return name in process.env || name.toLowerCase() in process.env;
}

/** Chromium answers as a PAC script does: "PROXY host:3128; DIRECT". Our clients do not speak SOCKS. */
async function proxyOf(session: Session, url: string): Promise<string | undefined> {
  const [kind = '', address] = (await session.resolveProxy(url)).split(/[\s;]+/);
  return SCHEMES[kind] && `${SCHEMES[kind]}://${address}`;
}

/** Node's clients know a proxy only from the environment, so the system's is put there, unless the user has set one. */
export async function adoptSystemProxy(session: Session, savedBaseUrl = ''): Promise<void> {
  if (isSet('HTTPS_PROXY')) return;
  const baseUrl = process.env.ANTHROPIC_BASE_URL || savedBaseUrl;
  const base = new URL(URL.canParse(baseUrl) ? baseUrl : ANTHROPIC_URL);
  const forBase = await proxyOf(session, base.href);
  // A gateway inside the network is reached directly, while the providers outside it are not.
  const proxy = forBase ?? (await proxyOf(session, ANTHROPIC_URL));
  if (!proxy) return;
  process.env.HTTPS_PROXY = proxy;
  if (!isSet('NO_PROXY')) process.env.NO_PROXY = [...LOOPBACK, ...(forBase ? [] : [base.hostname])].join();
}
