import { InputError, messageOf } from '#shared/errors';
import { plural } from '#shared/format';
import { PROVIDERS, type Provider, SIGN_IN } from '#shared/models/providers';

/** The provider's own word that it will not answer. */
export interface ErrorResponse {
  kind: 'response';
  /** Absent for an error inside a stream that began with 200. */
  status?: number;
  type?: string;
  /** What the API said. Absent when the body was not in its form, as from a gateway. */
  apiMessage?: string;
  /** The SDK's account of the whole response. */
  message: string;
  code?: string;
  details?: unknown;
  headers?: Headers;
  /** The base URL, when it gave a web page, as a firewall or a network's login does. The page is not kept. */
  pageFrom?: string;
  /** The next step, where the caller knows more than the status tells. */
  advice?: string;
  /** Set on a rate limit that will lift, though it names no time. */
  isThrottled?: boolean;
}

export type Failure =
  | ErrorResponse
  /** `refusal` is the status with which the proxy turned the request away, and `closed` an address with no server. */
  | { kind: 'connection'; proxy?: string; refusal?: number; closed?: string }
  | { kind: 'credentials'; message: string }
  | { kind: 'broken_off'; message: string }
  | { kind: 'stalled'; minutes: number }
  | { kind: 'incomplete'; lacks: string };

export const UNCOUNTED: Failure = { kind: 'incomplete', lacks: 'its count of tokens' };

const HOUR_MS = 3_600_000;
/** A longer `retry-after` ends the run. */
export const LONGEST_WAIT_MS = HOUR_MS;

const ACCOUNT_STATUSES = [401, 402, 403, 429];

/** Trouble with the account that comes as a 400, and so is known only by its words. */
const ACCOUNT_REFUSALS: [words: RegExp, step: string][] = [
  [/credit balance/i, 'Add credit in the Claude Console, then continue.'],
  [/(?:usage|spend(?:ing)?) limit/i, 'Raise the spend limit in the Claude Console, then continue.'],
  [/workspace/i, 'Enter the Workspace ID in Settings, or as "workspaceId" in settings.json.'],
];

const NO_COUNTING = /count(?:ing)? ?tokens/i;

export const BASE_URL_VARIABLES: Record<Provider, string> = {
  anthropic: 'ANTHROPIC_BASE_URL',
  bedrock: 'ANTHROPIC_BEDROCK_BASE_URL',
  vertex: 'ANTHROPIC_VERTEX_BASE_URL',
};

const NEXT_STEP: Record<Provider, { connection: string; 401: string; [status: number]: string }> = {
  anthropic: {
    connection: 'Check the network, and the base URL in Settings or ANTHROPIC_BASE_URL if you set one.',
    401: 'Check the API key in Settings or in ANTHROPIC_API_KEY.',
    402: "Check the account's billing in the Claude Console.",
    403: 'Check that this key may use this model.',
    404: 'Check the model name, and the base URL in Settings or ANTHROPIC_BASE_URL if you set one.',
    413: 'Check the size limit of any proxy on the way.',
    429: "Check the account's rate and spend limits in the Claude Console, then continue.",
  },
  bedrock: {
    connection: 'Check the network and the region, and ANTHROPIC_BEDROCK_BASE_URL if you set it.',
    400: 'If that is about the model, check its id and that the region offers it.',
    401: SIGN_IN.bedrock,
    403: 'Check that the AWS credentials are current and may call bedrock:InvokeModelWithResponseStream on this model.',
    404: 'Check the model id, and that the account has access to it in this region.',
    413: 'Check the size limit of any proxy on the way.',
    429: "Check the model's quotas in the AWS console, then continue.",
  },
  vertex: {
    connection: 'Check the network and the region, and ANTHROPIC_VERTEX_BASE_URL if you set it.',
    401: SIGN_IN.vertex,
    403: 'Check that the project has billing and the Vertex AI API enabled, and that you have the Vertex AI User role.',
    404: 'Check the model id, the project and the region, and that the model is enabled in Model Garden.',
    413: 'Check the size limit of any proxy on the way.',
    429: "Check the project's quota for this model in the Google Cloud console, then continue.",
  },
};

/** A server's words as one short line, which can neither flood a log nor pass for a line of ours. */
export function excerpt(text: string, length = 500): string {
  const line = text.replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ').trim();
  return line.length > length ? `${line.slice(0, length).toWellFormed()}…` : line;
}

function sentence(text: string): string {
  return excerpt(text).replace(/(?<!…)\.?$/, '.');
}

/** How long the server asks to be left alone, in milliseconds. */
export function requestedDelay(failure: Failure): number | undefined {
  const headers = failure.kind === 'response' ? failure.headers : undefined;
  const milliseconds = headers?.get('retry-after-ms');
  if (milliseconds) return Math.max(0, Number(milliseconds) || 0);
  const after = headers?.get('retry-after');
  if (!after) return undefined;
  const seconds = Number(after);
  return Math.max(0, (Number.isNaN(seconds) ? Date.parse(after) - Date.now() : seconds * 1000) || 0);
}

function accountStep({ status, apiMessage = '' }: ErrorResponse): string | undefined {
  return status === 400 ? ACCOUNT_REFUSALS.find(([words]) => words.test(apiMessage))?.[1] : undefined;
}

function stepAfter(response: ErrorResponse, provider: Provider): string {
  const { status = 0, apiMessage = '' } = response;
  const delay = requestedDelay(response) ?? 0;
  if (delay > LONGEST_WAIT_MS)
    return `It asks for a wait of about ${plural(Math.round(delay / HOUR_MS), 'hour')}. Continue after that.`;
  if (provider === 'bedrock' && status === 400 && NO_COUNTING.test(apiMessage))
    return 'Bedrock counts tokens only for some models. Go by the estimate, or by the usage that a reply reports.';
  return (provider === 'anthropic' && accountStep(response)) || (NEXT_STEP[provider][status] ?? '');
}

function explain(failure: Failure, provider: Provider): string {
  const steps = NEXT_STEP[provider];
  const cloud = provider === 'anthropic' ? undefined : PROVIDERS[provider].name;
  const name = cloud ?? 'the API';
  const variable = BASE_URL_VARIABLES[provider];
  switch (failure.kind) {
    case 'connection': {
      const { proxy, refusal, closed } = failure;
      if (closed) return `Nothing listens at ${closed}. Start that server, or correct the base URL.`;
      if (!proxy) return `The connection to ${name} failed. ${steps.connection}`;
      const outcome = refusal ? `was refused with ${refusal}` : 'failed';
      return `The connection to ${name} through the proxy ${proxy} ${outcome}. Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.`;
    }
    case 'credentials':
      return `${cloud ? `Signing in to ${cloud} failed: ` : ''}${sentence(failure.message)} ${steps[401]}`;
    case 'broken_off':
      return sentence(`The reply${cloud ? ` from ${cloud}` : ''} broke off: ${failure.message}`);
    case 'stalled':
      return `The reply from ${name} made no progress for ${plural(failure.minutes, 'minute')}. Try again.`;
    case 'incomplete':
      return `The reply from ${name} lacks ${failure.lacks}. If ${variable} names a gateway, check that it passes replies on whole.`;
    case 'response': {
      const { status, type, apiMessage, message, pageFrom } = failure;
      if (pageFrom && !failure.advice)
        return `${pageFrom} answered ${status} with a web page. Check ${variable} if you set it, and whether a firewall or the network's login is in the way.`;
      const cause = `${cloud ?? 'The API'} answered ${status ?? type ?? 'with an error'}: ${pageFrom ? 'a web page' : (apiMessage ?? message)}`;
      return `${sentence(cause)} ${failure.advice ?? stepAfter(failure, provider)}`.trim();
    }
  }
}

/** A request that failed, in one form for all providers. Its message names the cause and the next step. */
export class ApiError<Kind extends Failure = Failure> extends Error {
  constructor(
    readonly failure: Kind,
    readonly provider: Provider,
  ) {
    super(explain(failure, provider));
  }
}

/** What only Anthropic's API is sure to take, as a refusal would name it. */
const ANTHROPIC_ONLY =
  /\bbetas?\b|cache_control|context_management|output_config|input_schema|\btool type|\btools\W+\d|(?:computer|bash|text_editor)_(?:toolset_)?20\d{6}|\bthinking\b(?!.*\b(?:block|signature))/i;

const TRY_PLAIN_TOOLS =
  'If this server lacks Anthropic’s built-in tools, betas or cache marks, turn on Plain tools for the model in Settings ("plainTools": true under "models" in settings.json), and start a new session.';

/** For the failure of a server that is not Anthropic's. */
export function withPlainToolsAdvice(error: ApiError): ApiError {
  const { failure, provider } = error;
  if (failure.kind !== 'response' || isAccountTrouble(error)) return error;
  const isAboutThem = ANTHROPIC_ONLY.test(failure.apiMessage ?? failure.message);
  return isAboutThem ? new ApiError({ ...failure, advice: TRY_PLAIN_TOOLS }, provider) : error;
}

/** Anthropic's 429 with no time to come back is a spend cap, but another server's may be a plain rate limit. */
export function withThrottling(error: ApiError): ApiError {
  const { failure, provider } = error;
  if (failure.kind !== 'response' || failure.status !== 429 || requestedDelay(failure) !== undefined)
    return error;
  if (/spend|budget|credit|billing|usage limit/i.test(failure.apiMessage ?? failure.message)) return error;
  const advice = "Check that server's rate limits, then continue.";
  return new ApiError({ ...failure, advice, isThrottled: true }, provider);
}

/** Many servers have no route for counting. */
export function withCountingAdvice(error: unknown): unknown {
  if (!(error instanceof ApiError)) return error;
  const { failure, provider }: ApiError = error;
  if (failure.kind !== 'response' || ![404, 405, 501].includes(failure.status ?? 0)) return error;
  const advice =
    'This server does not count tokens. Go by the estimate, or by the usage that a reply reports.';
  return new ApiError({ ...failure, advice }, provider);
}

/** For whatever a request has thrown. */
export function explainApiError(error: unknown): string {
  if (error instanceof ApiError || error instanceof InputError) return error.message;
  return explain({ kind: 'broken_off', message: messageOf(error) }, 'anthropic');
}

/** Whether an error, or its cause, is over credentials, billing, a quota or a barred way, which would end every other run too. */
export function isAccountTrouble(error: unknown): boolean {
  if (!(error instanceof ApiError)) return error instanceof Error && isAccountTrouble(error.cause);
  const { failure }: ApiError = error;
  if (failure.kind === 'connection') return failure.refusal !== undefined;
  if (failure.kind !== 'response') return failure.kind === 'credentials';
  const { status = 0, pageFrom } = failure;
  const isLoginPage = pageFrom !== undefined && status < 400;
  return ACCOUNT_STATUSES.includes(status) || isLoginPage || accountStep(failure) !== undefined;
}
