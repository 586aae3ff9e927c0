import Anthropic from '@anthropic-ai/sdk';
import type {
  BetaContentBlock,
  BetaMessage,
  MessageCountTokensParams,
  MessageCreateParamsBase,
} from '@anthropic-ai/sdk/resources/beta/messages/messages';
import type { ReplyBlock } from '#shared/content';
import type { Answer } from '#shared/contract';
import type { WireObject } from '#shared/wire';

export type { Answer };

export interface PartialAnswer {
  thinking: string;
  text: string;
}

export interface ApiRequest {
  body: WireObject;
  betas: string[];
}

export interface AskOptions {
  signal?: AbortSignal;
  onProgress?(partial: PartialAnswer): void;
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
  return {
    content: content.map(toBlock),
    stopReason: stop_reason ?? 'unknown',
    explanation:
      stop_details?.type === 'refusal'
        ? (stop_details.explanation ?? stop_details.category ?? undefined)
        : undefined,
    usage: {
      input: usage.input_tokens,
      cacheRead: usage.cache_read_input_tokens ?? 0,
      cacheWrite: usage.cache_creation_input_tokens ?? 0,
      output: usage.output_tokens,
      thinking: usage.output_tokens_details?.thinking_tokens,
    },
    cleared: clearing && { results: clearing.cleared_tool_uses, tokens: clearing.cleared_input_tokens },
    droppedThinking: input_transformations?.filter(({ type }) => type === 'thinking_dropped').length,
  };
}

/** The body comes from the log, where the SDK's types do not reach. */
function paramsOf<Params>({ body, betas }: ApiRequest): Params {
  return { ...body, ...(betas.length > 0 && { betas }) } as Params;
}

/** The Messages API, in our own types. */
export class Claude {
  private readonly client: Anthropic;

  /** Without a key, the SDK takes its credentials from the environment. */
  constructor(apiKey?: string) {
    // Retries are ours, so that the window can show them and Stop can end them.
    this.client = new Anthropic({ apiKey, maxRetries: 0 });
  }

  async ask(request: ApiRequest, { signal, onProgress }: AskOptions = {}): Promise<Answer> {
    const params = paramsOf<MessageCreateParamsBase>(request);
    const partial: PartialAnswer = { thinking: '', text: '' };
    const report = (field: keyof PartialAnswer) => (delta: string) => {
      partial[field] += delta;
      onProgress?.({ ...partial });
    };
    const stream = this.client.beta.messages.stream(params, { signal });
    return toAnswer(
      await stream.on('thinking', report('thinking')).on('text', report('text')).finalMessage(),
    );
  }

  async countTokens({ body, betas }: ApiRequest): Promise<number> {
    // The endpoint refuses the fields that are about the reply.
    const { max_tokens: _maxTokens, stream: _stream, ...prompt } = body;
    const params = paramsOf<MessageCountTokensParams>({ body: prompt, betas });
    return (await this.client.beta.messages.countTokens(params)).input_tokens;
  }
}
