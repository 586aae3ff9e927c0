import type { IncomingMessage, ServerResponse } from 'node:http';

export interface Refusal {
  status: number;
  type: string;
  message: string;
}

const LOOPBACK_HOST = /^(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/i;

function forbidden(message: string): Refusal {
  return { status: 403, type: 'permission_error', message };
}

export const UNKNOWN_MAKER: Refusal = {
  status: 400,
  type: 'invalid_request_error',
  message:
    "Afterimage's proxy cannot tell from this request's path and key that it is for Anthropic, OpenAI or Google, so it was sent to none of them. Name its API with --upstream.",
};

/** Why a request is not passed on, if it is not. */
export function refusalOf({ headers, url }: IncomingMessage): Refusal | undefined {
  // Sec-Fetch-Mode is no sign of a page: Node's fetch sends it too.
  if ('origin' in headers || 'sec-fetch-site' in headers) {
    return forbidden("Afterimage's proxy refuses requests from web pages.");
  }
  // A page can have its own name resolve to this computer.
  if (!LOOPBACK_HOST.test(headers.host ?? '')) {
    return forbidden("Afterimage's proxy answers only at a loopback address. Use the one that it printed.");
  }
  if (url?.startsWith('/')) return undefined;
  const message = "Afterimage's proxy is not an HTTP proxy. Put its address in ANTHROPIC_BASE_URL.";
  return { status: 400, type: 'invalid_request_error', message };
}

/** In the API's own shape, so that an SDK shows the message. */
export function sendError(response: ServerResponse, { status, ...error }: Refusal): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ type: 'error', error }));
}
