/** The Messages API without its transport: a request is admitted or rejected, then answered. */
import { PromptCache } from './cache';
import { applyEdits } from './clearing';
import { invalid } from './errors';
import { fingerprint } from './fingerprint';
import { validateImages } from './images';
import { validateMarks } from './marks';
import { TOOLSET } from './models';
import { applyDisplay, draftReply, newId } from './reply';
import { isThought, type Request, requestOf } from './request';
import { type Block, countParams, createParams, parseParams } from './schema';
import type { Step } from './script';
import { type RedactedSeals, ThinkingChain } from './thinking';
import { contentTokens, promptTokens } from './tokens';
import { validateMessages } from './validate-messages';
import { BINDING_BETA, validateSettings } from './validate-settings';

type Admitted = ReturnType<Simulator['admit']>;
export type Message = ReturnType<Simulator['answer']>;

export class Simulator {
  readonly #cache = new PromptCache();
  readonly #redactedSeals: RedactedSeals = new Map();
  readonly #pausedReplies: string[] = [];

  constructor(readonly keepsOlderTool = false) {}

  countTokens(body: unknown, betas: string[]) {
    const { request, kept, parts } = this.#prepare(requestOf(parseParams(countParams, body), betas));
    return {
      input_tokens: promptTokens(request, parts),
      context_management: request.params.context_management
        ? { original_input_tokens: promptTokens(request, kept) }
        : null,
    };
  }

  admit(body: unknown, betas: string[]) {
    const prepared = this.#prepare(requestOf(parseParams(createParams, body), betas));
    const tokens = promptTokens(prepared.request, prepared.parts);
    const { contextWindow } = prepared.request.model;
    if (tokens > contextWindow)
      throw invalid(`prompt is too long: ${tokens} tokens > ${contextWindow} maximum`);
    return prepared;
  }

  answer({ request, chain, parts, dropped, appliedEdits }: Admitted, step: Step, startedAt: number) {
    const { params, betas, model } = request;
    const draft = draftReply(step, request);
    const content = chain.sign(applyDisplay(draft, request));
    if (step.stop === 'pause_turn' && content.length > 0) this.#pausedReplies.push(spell(content));

    return {
      id: newId('msg'),
      type: 'message',
      role: 'assistant',
      model: params.model,
      content,
      stop_reason: step.stop ?? (content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn'),
      stop_details: step.stopDetails ?? null,
      stop_sequence: null,
      container: null,
      diagnostics: null,
      context_management: params.context_management ? { applied_edits: appliedEdits } : null,
      input_transformations: betas.includes(BINDING_BETA)
        ? dropped.map((path) => ({ type: 'thinking_dropped', path, reason: 'prefix_binding_mismatch' }))
        : undefined,
      usage: {
        ...this.#cache.bill(request, parts, startedAt),
        // Counted on the draft, because thinking is billed whether or not it is shown.
        output_tokens: contentTokens(draft, model),
        output_tokens_details: { thinking_tokens: contentTokens(draft.filter(isThought), model) },
      },
    };
  }

  #prepare(request: Request) {
    validateSettings(this.keepsOlderTool ? withOlderTool(request) : request);
    validateMessages(request);
    this.#validateEnding(request);
    validateMarks(request);
    validateImages(request);
    // Signatures are checked against what the client sent, which is why clearing never breaks them.
    const chain = new ThinkingChain(request, this.#redactedSeals);
    const { kept, dropped } = chain.verify();
    return { request, chain, kept, dropped, ...applyEdits(request, kept) };
  }

  #validateEnding({ params }: Request) {
    const last = params.messages.at(-1);
    if (last?.role !== 'assistant') return;
    // A client may have joined several paused replies into this one message.
    const ending = spell(last.content);
    if (this.#pausedReplies.some((reply) => ending.endsWith(reply))) return;
    throw invalid(
      'This model does not support assistant message prefill. The conversation must end with a user message.',
    );
  }
}

function withOlderTool(request: Request): Request {
  const { model, params } = request;
  if (!model.computerTools.includes(TOOLSET) || params.model.endsWith('-5-6')) return request;
  return { ...request, model: { ...model, computerTools: [TOOLSET, 'computer_20251124'] } };
}

const spell = (content: Block[]) => content.map(fingerprint).join('');
