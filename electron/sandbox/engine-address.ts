import { SandboxError } from './errors';

export type Address =
  | { kind: 'socket'; path: string }
  | { kind: 'tcp'; host: string; port?: number }
  | { kind: 'ssh'; host: string; port?: number; user?: string; socket?: string };

const SOCKET = /^(?:unix|npipe):\/\/(?<path>[^\0]+)$/;
const HOST = String.raw`(?:(?<name>\w[\w.-]*)|\[(?<ipv6>[\da-fA-F:.]+)\])(?::(?<port>[1-9]\d*))?`;
const TCP = new RegExp(`^(?:tcp://)?${HOST}/?$`);
/** No part can pass for an option of ssh, or mean anything to the shell at the far end. */
const SSH = new RegExp(String.raw`^ssh://(?:(?<user>\w[\w.@-]*)@)?${HOST}(?:(?<socket>/[\w./-]+)|/)?$`);
const MAX_PORT = 65_535;

/** Reads an address in the form of DOCKER_HOST. `source` says where it was written. */
export function parseAddress(text: string, source: string): Address {
  const path = SOCKET.exec(text)?.groups?.path;
  if (path) return { kind: 'socket', path };

  const ssh = SSH.exec(text);
  const { name, ipv6, port: digits, user, socket } = (ssh ?? TCP.exec(text))?.groups ?? {};
  const host = name ?? ipv6;
  const port = digits ? Number(digits) : undefined;
  if (!host || (port ?? 0) > MAX_PORT) {
    throw new SandboxError(
      `${JSON.stringify(text)}, from ${source}, is not the address of an engine. Write unix:///path/to/socket, npipe:////./pipe/name, tcp://host:port or ssh://user@host.`,
    );
  }
  return ssh ? { kind: 'ssh', host, port, user, socket } : { kind: 'tcp', host, port };
}
