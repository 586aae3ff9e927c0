import { isObject } from '#shared/budget/json';
import type { Usage } from '#shared/log/events';
import type { Response } from '../../exchange';
import { countOf, fieldsOf, stringOf } from '../../fields';

/** Both APIs count cached tokens within the input, as LiteLLM does Anthropic's cache writes. We count them apart. */
export function usageOf(usage: unknown): Usage | undefined {
  if (!isObject(usage)) return undefined;
  const prompt = countOf(usage.prompt_tokens ?? usage.input_tokens);
  if (prompt === undefined) return undefined;
  const cache = fieldsOf(usage.prompt_tokens_details ?? usage.input_tokens_details);
  const cacheRead = countOf(usage.cache_read_input_tokens) || countOf(cache.cached_tokens) || 0;
  const cacheWrite =
    countOf(usage.cache_creation_input_tokens) ||
    countOf(cache.cache_creation_tokens ?? cache.cache_write_tokens) ||
    0;
  const thinking = countOf(
    fieldsOf(usage.completion_tokens_details ?? usage.output_tokens_details).reasoning_tokens,
  );
  return {
    input: Math.max(0, prompt - cacheRead - cacheWrite),
    cacheRead,
    cacheWrite,
    output: countOf(usage.completion_tokens ?? usage.output_tokens) ?? 0,
    ...(thinking ? { thinking } : {}),
  };
}

/** Anthropic's errors differ by having `type: 'error'` beside the error. */
export function failureOf(body: unknown): Response | undefined {
  const { type, error } = fieldsOf(body);
  const failure = stringOf(fieldsOf(error).message) ?? stringOf(error);
  return failure && type !== 'error' ? { failure } : undefined;
}

export const CUT_STREAM: Response = { failure: 'The stream ended before the reply was complete.' };
