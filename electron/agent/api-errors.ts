import { AnthropicError, APIConnectionError, APIError, CredentialsError } from '@anthropic-ai/sdk';
import { messageOf } from '#shared/errors';

const FIRST_DELAY_MS = 1000;
const LONGEST_DELAY_MS = 60_000;
const PASSING_STREAM_ERRORS = ['overloaded_error', 'api_error', 'timeout_error', 'rate_limit_error'];

const NEXT_STEP: Record<number, string> = {
  401: 'Check the API key in Settings or in ANTHROPIC_API_KEY.',
  402: "Check the account's billing in the Claude Console.",
  403: 'Check that this key may use this model.',
  404: 'Check the model name, and ANTHROPIC_BASE_URL if you set it.',
  413: 'Check the size limit of any proxy on the way.',
  429: "Check the account's rate and spend limits in the Claude Console, then continue.",
};

function requestedDelay({ headers }: APIError): number | undefined {
  const milliseconds = headers?.get('retry-after-ms');
  if (milliseconds) return Number(milliseconds) || 0;
  const after = headers?.get('retry-after');
  if (!after) return undefined;
  return Math.max(0, Number(after) * 1000 || Date.parse(after) - Date.now() || 0);
}

function isPassing(error: unknown): boolean {
  if (error instanceof CredentialsError) return false;
  // A stream that breaks off is the SDK's plain error.
  if (!(error instanceof APIError)) return error instanceof AnthropicError;
  if (error instanceof APIConnectionError) return true;
  if (error.headers?.get('x-should-retry') === 'false') return false;
  if (error.status === undefined) return PASSING_STREAM_ERRORS.includes(error.type ?? '');
  // A spend cap is a 429 that names no time to come back.
  if (error.status === 429) return requestedDelay(error) !== undefined;
  return error.status === 408 || error.status === 409 || error.status >= 500;
}

/** How long to wait before another try, or undefined when trying again cannot help. */
export function retryDelay(error: unknown, failures: number): number | undefined {
  if (!isPassing(error)) return undefined;
  const requested = error instanceof APIError ? requestedDelay(error) : undefined;
  return requested ?? Math.min(LONGEST_DELAY_MS, FIRST_DELAY_MS * 2 ** (failures - 1));
}

function sentence(text: string): string {
  return text.replace(/\.?$/, '.');
}

export function explainApiError(error: unknown): string {
  if (error instanceof APIConnectionError) {
    return 'The connection to the API failed. Check the network, and ANTHROPIC_BASE_URL if you set it.';
  }
  if (error instanceof CredentialsError) return `${sentence(error.message)} ${NEXT_STEP[401]}`;
  if (!(error instanceof APIError)) return sentence(`The reply broke off: ${messageOf(error)}`);
  const cause = `The API answered ${error.status ?? error.type}: ${error.apiMessage ?? error.message}`;
  return [sentence(cause), NEXT_STEP[error.status ?? 0]].join(' ').trim();
}

/** Whether a run ended over the key, billing or a spend cap, which would end every other run too. */
export function isAccountTrouble(explanation = ''): boolean {
  return [401, 402, 403, 429].some((status) => explanation.endsWith(`${NEXT_STEP[status]}`));
}
