import { z } from 'zod';
import { ApiError, type ErrorResponse, isAccountTrouble } from './api-errors';

const REJECTING_STATUSES = [400, 404, 413, 422];
const TOO_LONG = /(?:prompt|input) is too long|context (?:window|limit|length|size)/i;
const ABOUT_IMAGES = /image|media|\bvision|multimodal|too large|payload|\b(?:size|bytes)\b/i;
const ANOTHER_CAUSE =
  /\b(?:model|credit|billing|spend|usage limits?|tools|tool_use|thinking|max_tokens|beta|system|cache_control)\b/i;
/** Such as `messages.2.content.0.content.1`. The API may put a block's type between the steps. */
const BLOCK_PATH = /messages\.(\d+)\.content\.(\d+)(?:(?:\.tool_result)?\.content\.(\d+))?/g;

const Details = z.object({ paths: z.array(z.string()) });

/** The API has found fault with the request itself, so sending it again as it is cannot help. */
export type Rejection = ApiError<ErrorResponse>;

function isRejection(error: unknown): error is Rejection {
  if (!(error instanceof ApiError)) return false;
  const { failure }: ApiError = error;
  if (failure.kind !== 'response' || isAccountTrouble(error)) return false;
  // Of a web page, only the status for a body that is too large says anything about the request.
  return failure.pageFrom ? failure.status === 413 : REJECTING_STATUSES.includes(failure.status ?? 0);
}

function wordsOf({ failure: { apiMessage, message, code } }: Rejection): string {
  return [apiMessage ?? message, code].join(' ');
}

export function isTooLong(error: unknown): boolean {
  return isRejection(error) && TOO_LONG.test(wordsOf(error));
}

/** Gateways word their refusals freely, so a rejection counts unless it plainly has another cause. */
export function mayBeOverImages(error: unknown): error is Rejection {
  if (!isRejection(error)) return false;
  const words = wordsOf(error);
  // Such a server may quote the request, whose words about images and sizes are not the cause.
  if (error.failure.advice && !isTooLong(error) && placesNamed(error).length === 0) return false;
  return (
    error.failure.status === 413 || isTooLong(error) || ABOUT_IMAGES.test(words) || !ANOTHER_CAUSE.test(words)
  );
}

/** The blocks that a rejection points at in its details or its message, each as indices such as `2.0.1`. */
export function placesNamed(rejection: Rejection): string[] {
  const listed = Details.safeParse(rejection.failure.details).data?.paths ?? [];
  const paths = [...listed, wordsOf(rejection)].join(' ').matchAll(BLOCK_PATH);
  return [...paths].map(([, ...indices]) => indices.filter(Boolean).join('.'));
}
