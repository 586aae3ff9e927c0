import type { Duplex } from 'node:stream';
import { promisify } from 'node:util';
import type { Container } from 'dockerode';
import { z } from 'zod';
import { messageOf } from '#shared/errors';
import {
  type Backend,
  type BuildProgress,
  type DesktopOptions,
  type DesktopState,
  type EngineInfo,
  type Exit,
  type ListedDesktop,
  StartError,
} from '../backend';
import { SandboxError } from '../errors';
import { buildImage } from './build';
import { thisMachine } from './discovery';
import { connectEngine, type Engine, hasBridge, statusOf } from './engine';
import { openExec } from './exec';

const SESSION_LABEL = 'afterimage.session';
const OWNER_LABEL = 'afterimage.owner';
/** Labels cannot change, so it is the name that says that the user has asked for a container to stay. */
const KEPT_PREFIX = 'afterimage-kept-';

const MEGABYTE = 1024 * 1024;
const MEMORY_BYTES = 3072 * MEGABYTE;
const SHARED_MEMORY_BYTES = 512 * MEGABYTE;
/** Threads count too, and Firefox has hundreds. */
const MAX_PROCESSES = 2048;

/** dockerode puts a name into a URL as it is. */
const IMAGE_NAME = /^\w(?!.*\.\.)[\w./:@-]*$/;
/** What dockerode puts before the engine's own words. */
const HTTP_PREAMBLE = /^\(HTTP code \d+\) .*? - /;
const LOG_HEADER_BYTES = 8;
const STOP_SECONDS = 1;
/** An engine goes on with a removal that its client no longer waits for. */
const UNDO_MS = 5000;

const Image = z.object({ Id: z.string() });
/** The size is -1 when the engine could not work it out. */
const Measured = z.object({ SizeRw: z.int().min(0).default(0) });

export interface DockerOptions {
  /** The setting. Empty to find the engine as Docker's client does. */
  dockerHost?: string;
  /** Labels the containers that we make, since an engine may serve many data folders and machines. */
  owner: string;
  env?: NodeJS.ProcessEnv;
  /** Whether the process may exit in the middle of a call. */
  background?: boolean;
  /** Ends the search for the engine. */
  signal?: AbortSignal;
}

/** The only way into this folder. */
export async function connectDocker({ owner, env, ...options }: DockerOptions): Promise<Backend> {
  return new DockerBackend(await connectEngine({ ...options, surroundings: thisMachine(env) }), owner);
}

/** Each desktop is a container, on Docker or on Podman. */
class DockerBackend implements Backend {
  readonly name = 'Docker';
  readonly info: EngineInfo;
  readonly #engine: Engine;
  readonly #owner: string;

  constructor(engine: Engine, owner: string) {
    const { product, version, address, source } = engine;
    this.info = { product, version, address, source };
    this.#engine = engine;
    this.#owner = owner;
  }

  async create(options: DesktopOptions, abortSignal?: AbortSignal): Promise<string> {
    let container: Container | undefined;
    try {
      container = await this.#createContainer(options, abortSignal);
      await container.start({ abortSignal });
      return container.id;
    } catch (error) {
      if (container)
        await this.remove(container.id, abortSignal?.aborted ? AbortSignal.timeout(UNDO_MS) : abortSignal);
      const engineAnswered = statusOf(error) !== undefined;
      throw engineAnswered
        ? new StartError(messageOf(error).replace(HTTP_PREAMBLE, '').trim(), error)
        : error;
    }
  }

  exec(id: string, command: string[], signal?: AbortSignal): Promise<Duplex> {
    return openExec(this.#container(id), command, signal);
  }

  async list(session?: string, abortSignal?: AbortSignal): Promise<ListedDesktop[]> {
    const label = session ? `${SESSION_LABEL}=${session}` : SESSION_LABEL;
    const found = await this.#engine.docker.listContainers({
      all: true,
      filters: { label: [label] },
      abortSignal,
    });
    return found.map(({ Id, Labels, Names, State, Created }) => ({
      id: Id,
      session: Labels[SESSION_LABEL] ?? '',
      ours: Labels[OWNER_LABEL] === this.#owner,
      kept: Names.some((name) => name.startsWith(`/${KEPT_PREFIX}`)),
      running: State === 'running',
      createdAt: Created * 1000,
    }));
  }

  async keep(id: string, abortSignal?: AbortSignal): Promise<void> {
    await this.#container(id).rename({ name: `${KEPT_PREFIX}${id.slice(0, 12)}`, abortSignal });
  }

  async stop(id: string, abortSignal?: AbortSignal): Promise<void> {
    try {
      await this.#container(id).stop({ t: STOP_SECONDS, abortSignal });
    } catch (error) {
      const stoppedOrGone = statusOf(error) === 304 || statusOf(error) === 404;
      if (!stoppedOrGone) throw error;
    }
  }

  async wake(id: string, abortSignal?: AbortSignal): Promise<DesktopState> {
    const container = this.#container(id);
    const { State } = await container.inspect({ abortSignal });
    if (State.Paused) {
      await container.unpause({ abortSignal });
      return 'paused';
    }
    if (State.Running) return 'running';
    await container.start({ abortSignal });
    return 'stopped';
  }

  async measure(id: string, abortSignal?: AbortSignal): Promise<number> {
    const options = { size: true, abortSignal };
    return Measured.parse(await this.#container(id).inspect(options)).SizeRw;
  }

  async remove(id: string, abortSignal?: AbortSignal): Promise<void> {
    const options = { force: true, v: true, abortSignal };
    try {
      await this.#container(id).remove(options);
    } catch (error) {
      const goneOrGoing = statusOf(error) === 404 || statusOf(error) === 409;
      if (!goneOrGoing) throw error;
    }
  }

  async waitForExit(id: string, timeoutMs: number): Promise<Exit | undefined> {
    const abortSignal = AbortSignal.timeout(timeoutMs);
    try {
      const { StatusCode: code } = await this.#container(id).wait({ abortSignal });
      return { code, lastLine: await this.#lastLine(id, timeoutMs).catch(() => '') };
    } catch (error) {
      if (abortSignal.aborted) return undefined;
      throw error;
    }
  }

  async findImage(name: string, abortSignal?: AbortSignal): Promise<string | undefined> {
    if (!IMAGE_NAME.test(name)) return undefined;
    // dockerode's own `inspect` of an image takes no signal.
    const { modem } = this.#engine.docker;
    const request = { path: `/images/${name}/json`, method: 'GET', statusCodes: { 200: true }, abortSignal };
    try {
      return Image.parse(await promisify(modem.dial.bind(modem))(request)).Id;
    } catch (error) {
      if (statusOf(error) === 404 || statusOf(error) === 400) return undefined;
      throw error;
    }
  }

  buildImage(
    contextDir: string,
    onProgress: (progress: BuildProgress) => void,
    signal?: AbortSignal,
  ): Promise<string> {
    return buildImage(this.#engine, contextDir, onProgress, signal);
  }

  #container(id: string): Container {
    return this.#engine.docker.getContainer(id);
  }

  async #lastLine(id: string, timeoutMs: number): Promise<string> {
    const abortSignal = AbortSignal.timeout(timeoutMs);
    const log = await this.#container(id).logs({ stdout: true, stderr: true, tail: 1, abortSignal });
    return String(log.subarray(LOG_HEADER_BYTES)).trim();
  }

  async #createContainer(
    { image, size, network, session, env }: DesktopOptions,
    abortSignal?: AbortSignal,
  ): Promise<Container> {
    if (network && !(await hasBridge(this.#engine, abortSignal))) {
      throw new SandboxError(
        "This Docker engine has no bridge network, and a sandbox never shares the host's. Turn the network off for this session (--network off), or start Docker with its bridge.",
      );
    }
    try {
      return await this.#engine.docker.createContainer({
        abortSignal,
        Image: image,
        Hostname: 'sandbox',
        User: '1000:1000',
        Env: Object.entries({ ...env, SCREEN_SIZE: `${size.width}x${size.height}` }).map((pair) =>
          pair.join('='),
        ),
        Labels: { [SESSION_LABEL]: session, [OWNER_LABEL]: this.#owner },
        HostConfig: {
          NetworkMode: network ? 'bridge' : 'none',
          CapDrop: ['ALL'],
          SecurityOpt: ['no-new-privileges'],
          Memory: MEMORY_BYTES,
          ShmSize: SHARED_MEMORY_BYTES,
          PidsLimit: MAX_PROCESSES,
        },
      });
    } catch (error) {
      if (statusOf(error) !== 404) throw error;
      throw new SandboxError(`Docker has no image named ${image}. Build or pull it, then try again.`);
    }
  }
}
