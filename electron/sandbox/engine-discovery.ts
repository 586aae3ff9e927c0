import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf } from '#shared/errors';
import { ifMissing } from '../store/files';
import { readJsonFile } from '../store/json';
import { type Address, parseAddress } from './engine-address';
import { SandboxError } from './errors';

export const PORTS = { plain: 2375, tls: 2376 } as const;

interface Tls {
  ca?: Buffer;
  cert?: Buffer;
  key?: Buffer;
  rejectUnauthorized: boolean;
}

export interface KnownSocket {
  address: string;
  /** What named this address, to follow "from". */
  source: string;
}

export interface Endpoint extends KnownSocket {
  target: Address;
  tls?: Tls;
}

/** All that discovery reads of the machine. */
export interface Surroundings {
  env: NodeJS.ProcessEnv;
  userHome: string;
  knownSockets: KnownSocket[];
}

const Config = z.object({ currentContext: z.string().optional() });
const Context = z.object({
  Endpoints: z.object({ docker: z.object({ Host: z.string(), SkipTLSVerify: z.boolean().optional() }) }),
});

export function knownSockets(platform: string, userHome: string, runtime?: string): KnownSocket[] {
  const paths: Record<string, (string | undefined)[]> =
    platform === 'win32'
      ? {
          Docker: ['//./pipe/docker_engine'],
          'Docker Desktop': ['//./pipe/dockerDesktopLinuxEngine'],
          Podman: ['//./pipe/podman-machine-default'],
        }
      : {
          Docker: ['/var/run/docker.sock'],
          'Docker Desktop': [
            `${userHome}/.docker/run/docker.sock`,
            `${userHome}/.docker/desktop/docker.sock`,
          ],
          colima: [
            `${userHome}/.colima/default/docker.sock`,
            `${userHome}/.config/colima/default/docker.sock`,
          ],
          'Rancher Desktop': [`${userHome}/.rd/docker.sock`],
          'rootless Docker': [runtime && `${runtime}/docker.sock`],
          'rootless Podman': [runtime && `${runtime}/podman/podman.sock`],
          // On Linux the temporary folder is shared, so anyone could listen there.
          Podman: [
            platform === 'darwin'
              ? join(tmpdir(), 'podman/podman-machine-default-api.sock')
              : '/run/podman/podman.sock',
          ],
        };
  const scheme = platform === 'win32' ? 'npipe' : 'unix';
  return Object.entries(paths).flatMap(([product, each]) =>
    each.filter(Boolean).map((path) => ({
      address: `${scheme}://${path}`,
      source: `the usual socket of ${product}`,
    })),
  );
}

export function thisMachine(): Surroundings {
  const env = { ...process.env };
  const userHome = homedir();
  return { env, userHome, knownSockets: knownSockets(process.platform, userHome, env.XDG_RUNTIME_DIR) };
}

export function endpointOf({ address, source }: KnownSocket): Endpoint {
  return { address, source, target: parseAddress(address, source) };
}

async function readJson<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  try {
    return await readJsonFile(path, schema);
  } catch (error) {
    throw new SandboxError(
      `Docker's ${path} cannot be read. Correct it, or set DOCKER_HOST.\n${messageOf(error)}`,
    );
  }
}

async function readTlsFiles(folder: string): Promise<Omit<Tls, 'rejectUnauthorized'>> {
  try {
    const [ca, cert, key] = await Promise.all(
      ['ca.pem', 'cert.pem', 'key.pem'].map((name) => readFile(join(folder, name)).catch(ifMissing)),
    );
    return { ca, cert, key };
  } catch (error) {
    throw new SandboxError(
      `Docker's TLS files cannot be read (${messageOf(error)}). Check ${folder} and its permissions.`,
    );
  }
}

async function fromHost(named: KnownSocket, env: NodeJS.ProcessEnv, configDir: string): Promise<Endpoint> {
  const endpoint = endpointOf(named);
  const { target } = endpoint;
  // The port counts too, because an app that is opened from the Finder has no variables.
  if (target.kind !== 'tcp' || !(env.DOCKER_TLS_VERIFY || env.DOCKER_TLS || target.port === PORTS.tls)) {
    return endpoint;
  }
  const files = await readTlsFiles(env.DOCKER_CERT_PATH || configDir);
  return { ...endpoint, tls: { ...files, rejectUnauthorized: true } };
}

async function fromContext(name: string, source: string, configDir: string): Promise<Endpoint> {
  const id = createHash('sha256').update(name).digest('hex');
  const context = await readJson(join(configDir, 'contexts/meta', id, 'meta.json'), Context);
  if (!context) {
    throw new SandboxError(
      `Docker has no context "${name}", from ${source}. Choose one that \`docker context ls\` shows.`,
    );
  }
  const { Host, SkipTLSVerify } = context.Endpoints.docker;
  const endpoint = endpointOf({ address: Host, source: `${source} "${name}"` });
  const files = await readTlsFiles(join(configDir, 'contexts/tls', id, 'docker'));
  const usesTls = files.ca || files.cert || SkipTLSVerify;
  return usesTls ? { ...endpoint, tls: { ...files, rejectUnauthorized: !SkipTLSVerify } } : endpoint;
}

/** The engine that the user has chosen, if any: our setting, then what Docker's own client reads. */
export async function chosenEndpoint(
  dockerHost: string,
  { env, userHome }: Surroundings,
): Promise<Endpoint | undefined> {
  const configDir = env.DOCKER_CONFIG || join(userHome, '.docker');
  if (dockerHost) return fromHost({ address: dockerHost, source: 'the dockerHost setting' }, env, configDir);
  if (env.DOCKER_HOST) return fromHost({ address: env.DOCKER_HOST, source: 'DOCKER_HOST' }, env, configDir);

  const name = env.DOCKER_CONTEXT || (await readJson(join(configDir, 'config.json'), Config))?.currentContext;
  if (!name || name === 'default') return undefined;
  return fromContext(name, env.DOCKER_CONTEXT ? 'DOCKER_CONTEXT' : 'the current Docker context', configDir);
}
