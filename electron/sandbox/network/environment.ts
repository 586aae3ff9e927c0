import { isLocalhost, parseHostRule } from '#shared/network/hosts';
import { PROXY_PORT, type Reach } from '#shared/network/reach';
import { withoutBrackets } from './addresses';

const OWN_HOSTS = ['localhost', '127.0.0.1', '[::1]', '0.0.0.0', 'sandbox'];

/** What Firefox would send by itself, to hosts that a person may also mean to visit. */
const QUIET_FIREFOX = {
  'browser.search.suggest.enabled': false,
  'browser.urlbar.speculativeConnect.enabled': false,
  'browser.places.speculativeConnect.enabled': false,
  'network.http.speculative-parallel-limit': 0,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.dns.disablePrefetch': true,
  'network.prefetch-next': false,
  'media.gmp-manager.updateEnabled': false,
  'security.OCSP.enabled': 0,
};

/** Services that only Firefox itself asks for. They are blocked like any host, but nobody is told. */
const FIREFOX_SERVICES = [
  'services.mozilla.com',
  'cdn.mozilla.net',
  'mozgcp.net',
  'ads.mozilla.org',
  'aus5.mozilla.org',
  'telemetry.mozilla.org',
  'services.addons.mozilla.org',
  'versioncheck-bg.addons.mozilla.org',
  'detectportal.firefox.com',
  'firefox-portal-detection.com',
  'mozilla.cloudflare-dns.com',
  'mozilla-ohttp.fastly-edge.com',
  'safebrowsing.googleapis.com',
  'ciscobinary.openh264.org',
];

export function isFirefoxService(host: string): boolean {
  return FIREFOX_SERVICES.some((service) => `.${host}`.endsWith(`.${service}`));
}

/** The ports that the desktop's loopback lends to the user's. Allowing `localhost:3000` forwards it. */
export function forwardedPorts({ forward = [], allow = [] }: Reach): number[] {
  const allowed = allow
    .map(parseHostRule)
    .flatMap(({ host, port }) => (port && isLocalhost(host) ? port : []));
  return [...new Set([...forward, ...allowed])].filter((port) => port !== PROXY_PORT);
}

/** The variables that send a desktop's programs to the proxy, if it has one. */
export function proxyEnvironment({ network, allow }: Reach): Record<string, string> | undefined {
  if (network || !allow) return undefined;
  // A loopback name that is allowed with every port means the user's machine, and no longer the desktop.
  const own = OWN_HOSTS.filter((host) => !allow.includes(host));
  const proxy = `http://127.0.0.1:${PROXY_PORT}`;
  const variables = { http_proxy: proxy, https_proxy: proxy, no_proxy: own.map(withoutBrackets).join(',') };
  const prefs = {
    ...QUIET_FIREFOX,
    'network.proxy.allow_hijacking_localhost': own.length < OWN_HOSTS.length,
  };
  return {
    ...variables,
    ...Object.fromEntries(Object.entries(variables).map(([name, value]) => [name.toUpperCase(), value])),
    MOZ_DEFAULT_PREFS: Object.entries(prefs)
      .map(([name, value]) => `pref("${name}", ${value});`)
      .join(' '),
  };
}
