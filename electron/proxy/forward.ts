import type { IncomingMessage, OutgoingMessage, ServerResponse } from 'node:http';
import { sendError } from './refusals';
import { endToEnd, type Held, type Upstream } from './upstream';

/** The upstream's answer, before any of its body has flowed, or why there is none. */
export type Outcome = { answer: IncomingMessage } | { failure: string };

interface Options {
  held?: Held;
  onOutcome?(outcome: Outcome): void;
  onProblem(text: string): void;
  /** An answer that makes it due is kept from the client, which waits for `send` to bring another. */
  secondTry?: { isDue(status: number): boolean; send(status: number): void };
}

/** `flushHeaders` would write a header's bytes above 127 as UTF-8, and so change them. */
function sendHead(message: OutgoingMessage): void {
  message.write('', 'latin1');
}

/** Pipes a request to the upstream and the answer back. When either side hangs up, so does the other. */
export function forward(
  request: IncomingMessage,
  response: ServerResponse,
  upstream: Upstream,
  { held, onOutcome, onProblem, secondTry }: Options,
): void {
  let isPassedOver = false;

  function fail(error: NodeJS.ErrnoException): void {
    if (isPassedOver || response.headersSent || response.destroyed) return;
    const way = upstream.via ? ` through ${upstream.via.origin}` : '';
    const message = `Afterimage's proxy got no answer from ${upstream.name}${way} (${error.code ?? error.message}). Check the network and the upstream's address.`;
    sendError(response, { status: 502, type: 'api_error', message });
    onOutcome?.({ failure: message });
    onProblem(message);
  }

  function relay(answer: IncomingMessage): void {
    response.sendDate = false;
    response.writeHead(answer.statusCode ?? 502, answer.statusMessage, endToEnd(answer));
    sendHead(response);
    answer.pipe(response);
    // Ending the socket, not the response, delivers what came and still shows that it was cut.
    answer.on('error', () => response.socket?.destroySoon());
    onOutcome?.({ answer });
  }

  function passOver(answer: IncomingMessage, status: number): void {
    isPassedOver = true;
    onOutcome?.({ answer });
    // A turn of the loop later, so that the refusal is recorded before the request that follows it.
    answer.resume().on('close', () => setImmediate(() => response.destroyed || secondTry?.send(status)));
  }

  const outgoing = upstream.open(request, held);
  outgoing.on('error', fail);
  outgoing.on('upgrade', (_, socket) => {
    socket.destroy();
    fail(new Error('an upgrade that was not asked for'));
  });
  outgoing.on('response', (answer) => {
    const { statusCode = 0 } = answer;
    if (secondTry?.isDue(statusCode)) return passOver(answer, statusCode);
    try {
      relay(answer);
    } catch (error) {
      // Node reads some status lines that it refuses to write.
      response.statusMessage = '';
      outgoing.destroy();
      fail(error as Error);
    }
  });
  // A client that is still sending may not read an early answer until it has finished.
  outgoing.on('close', () => request.unpipe(outgoing).resume());
  response.on('close', () => {
    if (!response.writableFinished || !outgoing.writableEnded) outgoing.destroy();
    if (!response.headersSent) onOutcome?.({ failure: 'The connection closed before the reply began.' });
  });
  sendHead(outgoing);
  if (held) outgoing.write(held.bytes);
  if (held?.isWhole) outgoing.end();
  else request.pipe(outgoing);
}
