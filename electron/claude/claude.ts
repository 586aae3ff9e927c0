import type Anthropic from '@anthropic-ai/sdk';
import type {
  BetaContentBlock,
  BetaMessage,
  MessageCountTokensParams,
  MessageCreateParamsBase,
} from '@anthropic-ai/sdk/resources/beta/messages/messages';
import type {
  MessageCreateParamsStreaming,
  MessageCountTokensParams as PlainCountParams,
} from '@anthropic-ai/sdk/resources/messages/messages';
import type { Answer } from '#shared/app/contract';
import { ReplyBlock } from '#shared/log/content';
import { Usage } from '#shared/log/events';
import type { ApiRequest } from '#shared/log/wire';
import { predatesApiVersion } from '#shared/models/models';
import type { Provider } from '#shared/models/providers';
import { ANTHROPIC_URL } from '#shared/models/providers';
import { patiently, type Wait } from '../patience';
import {
  ApiError,
  excerpt,
  type Failure,
  UNCOUNTED,
  withCountingAdvice,
  withPlainToolsAdvice,
  withThrottling,
} from './api-errors';
import { PlainReply } from './plain-reply';
import { Transport, type TransportOptions } from './transport';

export type { Answer };

interface PartialAnswer {
  thinking: string;
  text: string;
}

export interface AskOptions {
  signal?: AbortSignal;
  /** Called for every event of the stream but a ping. */
  onProgress?(partial: PartialAnswer): void;
}

/** What we use of the three SDKs' clients. */
export interface Client {
  baseURL: string;
  /** Bedrock's counts only under `beta`. */
  messages: Pick<Anthropic['messages'], 'create'> & Partial<Pick<Anthropic['messages'], 'countTokens'>>;
  beta: { messages: Pick<Anthropic['beta']['messages'], 'stream' | 'countTokens'> };
}

type Connect = (options: TransportOptions) => Promise<Client>;
type Send<Result> = (client: Client, wait: Wait) => Promise<Result>;

/** The longest time with no progress. A model may think for minutes and send nothing but pings. */
const DEADLINE_MINUTES = { reply: 10, count: 2 } as const;
const OLDER_BEDROCK_VERSION = 'bedrock-2023-05-31';

/** Bedrock counts tokens for a model, and not for the profile that routes to it. */
const BEDROCK_PROFILE = /^[a-z-]+\.(?=anthropic\.)/;

/** Without a key, the SDK takes its credentials from the environment. */
export async function anthropicClient(
  options: TransportOptions,
  { apiKey, workspaceId, baseUrl }: { apiKey?: string; workspaceId?: string; baseUrl?: string } = {},
): Promise<Client> {
  const { Anthropic } = await import('@anthropic-ai/sdk');
  const defaultHeaders = workspaceId ? { 'anthropic-workspace-id': workspaceId } : undefined;
  return new Anthropic({ apiKey, baseURL: baseUrl, defaultHeaders, ...options });
}

function toBlock(block: BetaContentBlock): ReplyBlock {
  switch (block.type) {
    case 'text':
      return { type: block.type, text: block.text };
    case 'thinking':
    case 'redacted_thinking':
      return block;
    case 'tool_use': {
      const { type, id, name, input, toolset_name } = block;
      return { type, id, name, input, toolset_name: toolset_name ?? undefined };
    }
    default:
      return { type: 'other', block: { ...block } };
  }
}

function toAnswer(message: BetaMessage): Answer {
  const { content, stop_reason, stop_details, usage, input_transformations, context_management } = message;
  const clearing = context_management?.applied_edits.find((edit) => edit.type === 'clear_tool_uses_20250919');
  const refusal = stop_details?.type === 'refusal' && (stop_details.explanation ?? stop_details.category);
  return {
    content: content.map(toBlock),
    stopReason: excerpt(stop_reason ?? 'unknown'),
    explanation: refusal ? excerpt(refusal) : undefined,
    usage: {
      input: usage.input_tokens,
      cacheRead: usage.cache_read_input_tokens ?? 0,
      cacheWrite: usage.cache_creation_input_tokens ?? 0,
      cacheWriteHour: usage.cache_creation?.ephemeral_1h_input_tokens || undefined,
      output: usage.output_tokens,
      thinking: usage.output_tokens_details?.thinking_tokens ?? undefined,
    },
    cleared: clearing && { results: clearing.cleared_tool_uses, tokens: clearing.cleared_input_tokens },
    droppedThinking: input_transformations?.filter(({ type }) => type === 'thinking_dropped').length,
  };
}

/** What a gateway left out of a reply, if anything that the log needs. */
function gapIn({ usage, content }: Answer): Failure | undefined {
  if (!Usage.safeParse(usage).success) return UNCOUNTED;
  if (!ReplyBlock.array().safeParse(content).success) return { kind: 'incomplete', lacks: 'part of a block' };
  return undefined;
}

/** The Messages API, in our own types. A request that fails throws `ApiError`. */
export class Claude {
  private line?: { client: Client; transport: Transport };

  /** `connect` waits for the first request, since an SDK takes long to load. */
  constructor(
    private readonly connect: Connect = anthropicClient,
    private readonly provider: Provider = 'anthropic',
    /** Keeps off the SDK's `beta` routes, and expects less of a reply. */
    private readonly plainTools: boolean = false,
  ) {}

  async ask(request: ApiRequest, { signal, onProgress }: AskOptions = {}): Promise<Answer> {
    if (this.plainTools) return this.askPlainly(request, { signal, onProgress });
    const params = this.paramsOf<MessageCreateParamsBase>(request);
    const partial: PartialAnswer = { thinking: '', text: '' };
    const message = await this.call(DEADLINE_MINUTES.reply, signal, ({ beta }, wait) =>
      beta.messages
        .stream(params, { signal: wait.signal })
        .on('streamEvent', (event) => {
          const delta = event.type === 'content_block_delta' ? event.delta : undefined;
          if (delta?.type === 'thinking_delta') partial.thinking += delta.thinking;
          if (delta?.type === 'text_delta') partial.text += delta.text;
          wait.onProgress();
          onProgress?.({ ...partial });
        })
        .finalMessage(),
    );
    const answer = message.usage && toAnswer(message);
    const gap = answer ? gapIn(answer) : UNCOUNTED;
    if (gap) throw new ApiError(gap, this.provider);
    return answer;
  }

  async countTokens({ body, betas }: ApiRequest, signal?: AbortSignal): Promise<number> {
    // The endpoint refuses the fields that are about the reply.
    const { max_tokens: _maxTokens, stream: _stream, ...prompt } = body;
    const params = this.paramsOf<MessageCountTokensParams>({ body: prompt, betas });
    if (this.provider === 'bedrock') params.model = params.model.replace(BEDROCK_PROFILE, '');
    const counted = await this.call(DEADLINE_MINUTES.count, signal, ({ messages, beta }, wait) =>
      this.plainTools && messages.countTokens
        ? messages.countTokens(params as PlainCountParams, { signal: wait.signal })
        : beta.messages.countTokens(params, { signal: wait.signal }),
    ).catch((error: unknown) => {
      throw this.plainTools ? withCountingAdvice(error) : error;
    });
    if (!Number.isInteger(counted?.input_tokens)) throw new ApiError(UNCOUNTED, this.provider);
    return counted.input_tokens;
  }

  private askPlainly({ body }: ApiRequest, { signal, onProgress }: AskOptions): Promise<Answer> {
    const params = this.paramsOf<MessageCreateParamsStreaming>({
      body: { ...body, stream: true },
      betas: [],
    });
    return this.call(DEADLINE_MINUTES.reply, signal, async ({ messages }, wait) => {
      const reply = new PlainReply(body);
      for await (const event of await messages.create(params, { signal: wait.signal })) {
        reply.add(event);
        wait.onProgress();
        onProgress?.(reply.partial);
      }
      return reply.finish();
    });
  }

  /** The body comes from the log, where the SDK's types do not reach. */
  private paramsOf<Params>({ body, betas }: ApiRequest): Params {
    const isOlder = this.provider === 'bedrock' && predatesApiVersion(String(body.model));
    return {
      ...body,
      ...(betas.length > 0 && { betas }),
      ...(isOlder && { anthropic_version: OLDER_BEDROCK_VERSION }),
    } as Params;
  }

  private call<Result>(
    minutes: number,
    signal: AbortSignal | undefined,
    send: Send<Result>,
  ): Promise<Result> {
    const timedOut = (): Error => new ApiError({ kind: 'stalled', minutes }, this.provider);
    return patiently({ deadlineMs: minutes * 60_000, timedOut, signal }, async (wait) => {
      this.line ??= await this.open();
      const { client, transport } = this.line;
      try {
        return await send(client, wait);
      } catch (error) {
        // The next try reads the credentials afresh, in case the user has signed in since.
        this.line = undefined;
        const { fromSdk } = await import('./sdk-errors');
        const failure = fromSdk(error, this.provider, (text) => transport.hide(text));
        const isOtherServer = this.provider === 'anthropic' && !client.baseURL.startsWith(ANTHROPIC_URL);
        if (!isOtherServer) throw failure;
        throw withThrottling(this.plainTools ? failure : withPlainToolsAdvice(failure));
      }
    });
  }

  private async open(): Promise<{ client: Client; transport: Transport }> {
    const transport = new Transport(this.provider);
    const client = await this.connect(transport.options);
    await transport.aimAt(client.baseURL);
    return { client, transport };
  }
}
