import { once } from 'node:events';
import type { RequestOptions } from 'node:https';
import { type Duplex, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { z } from 'zod';
import { parseJson } from '../../store/json';
import { EngineTrouble } from '../errors';
import { execStream } from '../exec-stream';
import { refusal, unreachable } from './api';
import type { Target } from './kubeconfig';
import { CONTAINER } from './manifests';

/** Each message begins with one of these. */
const CHANNEL = { stdin: 0, stdout: 1, stderr: 2, status: 3 } as const;
const PROTOCOL = 'v4.channel.k8s.io';
const KEPT_STDERR_CHARACTERS = 500;
/** Load balancers close a connection that has been quiet for a minute or so. */
const PING_EVERY_MS = 20_000;

const Status = z.object({
  status: z.string(),
  reason: z.string().optional(),
  message: z.string().optional(),
});

/** How a program ended. Its exit code alone is no failure, as on any Backend. */
function failureOf(report: string, stderr: string): Error | undefined {
  const ending = Status.safeParse(parseJson(report)).data;
  if (!ending) return new EngineTrouble('retry', 'The connection to the pod dropped. Try again.');
  if (stderr) return new Error(stderr.trim());
  const hasRun = ending.status === 'Success' || ending.reason === 'NonZeroExitCode';
  return hasRun ? undefined : new Error(ending.message);
}

/** Picks stdout from a program's messages, and throws if it failed. */
export async function* stdoutOf(messages: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let stderr = '';
  let report = '';
  for await (const message of messages) {
    const payload = message.subarray(1);
    if (message[0] === CHANNEL.stderr) stderr = `${stderr}${payload}`.slice(-KEPT_STDERR_CHARACTERS);
    else if (message[0] === CHANNEL.status) report += payload;
    else if (payload.length > 0) yield payload;
  }
  const failure = failureOf(report, stderr);
  if (failure) throw failure;
}

/** Listens from this moment, and pauses the socket while the reader is behind. */
function messagesOf(socket: WebSocket): Readable {
  const messages = new Readable({ objectMode: true, read: (): void => socket.resume() });
  socket.on('message', (message) => messages.push(message) || socket.pause());
  // An error closes the socket, and the status that never came tells of it.
  socket.on('error', () => {}).on('close', () => messages.push(null));
  return messages;
}

function streamOver(socket: WebSocket, messages: Readable): Duplex {
  const pings = setInterval(() => socket.ping(), PING_EVERY_MS).unref();
  socket.once('close', () => clearInterval(pings));
  return execStream({
    stdout: stdoutOf(messages),
    // A write fails only as the socket closes, which the reader hears of.
    write: (chunk, done) => socket.send(Buffer.concat([Buffer.of(CHANNEL.stdin), chunk]), () => done()),
    close: () => socket.terminate(),
  });
}

/**
 * Starts a program in a pod, and gives its stdin and stdout as one stream. The client's own `Exec` would
 * buffer without limit both ways, take no signal, and lose the words of a refusal.
 */
export async function openExec(
  target: Target,
  pod: string,
  command: string[],
  signal?: AbortSignal,
): Promise<Duplex> {
  const url = new URL(
    `${target.server.replace(/\/$/, '')}/api/v1/namespaces/${target.namespace}/pods/${encodeURIComponent(pod)}/exec`,
  );
  url.search = String(
    new URLSearchParams({ container: CONTAINER, stdin: 'true', stdout: 'true', stderr: 'true' }),
  );
  for (const word of command) url.searchParams.append('command', word);
  const options: RequestOptions = {};
  await target.config.applyToHTTPSOptions(options);

  const socket = new WebSocket(url, PROTOCOL, { ...options, perMessageDeflate: false });
  const messages = messagesOf(socket);
  socket.once('unexpected-response', async (_request, response) => {
    const body = await text(response).catch(() => '');
    socket.emit('error', refusal(target, response.statusCode ?? 0, body));
  });
  try {
    await once(socket, 'open', { signal });
    return streamOver(socket, messages);
  } catch (error) {
    socket.terminate();
    signal?.throwIfAborted();
    throw error instanceof EngineTrouble ? error : unreachable(target, error);
  }
}
