/** Signs the thinking that the fake produces, and checks it when it comes back. */
import { invalid } from './errors';
import { Prefix, sha256 } from './fingerprint';
import { isThought, type Part, type Request } from './request';
import type { Block, Thought } from './schema';

/**
 * What a signature records. Being self-contained, it holds on any instance of the fake. Naming the
 * `previous` thought lets thinking be left off either end of the history, but not out of its middle.
 */
type Seal = [text: string, prefix: string, previous: string];

const brief = (digest: string) => digest.slice(0, 16);
const textOf = (thought: Thought) =>
  brief(sha256(thought.type === 'thinking' ? thought.thinking : thought.data));

/** Redacted thinking has no signature field, so its seals are remembered instead, by its data. */
export type RedactedSeals = Map<string, Seal[]>;

/** Walks one request's conversation in order, and then on through the reply to it. */
export class ThinkingChain {
  readonly #prefix: Prefix;
  #previous = '';

  constructor(
    private readonly request: Request,
    private readonly redacted: RedactedSeals,
  ) {
    this.#prefix = new Prefix().add(request.params.tools, request.params.system);
  }

  /** The conversation as the model gets it, and the paths of the thinking dropped from it. */
  verify() {
    const kept: Part[] = [];
    const dropped: string[] = [];
    for (const part of this.request.parts) {
      const { role, path, block } = part;
      if (!isThought(block)) {
        this.#prefix.add(role, block);
      } else if (!this.#admit(block, path)) {
        this.#requireDropping(path);
        dropped.push(path);
        continue;
      }
      kept.push(part);
    }
    return { kept, dropped };
  }

  /** Call after `verify`, which leaves the chain at the end of the conversation. */
  sign(reply: Block[]): Block[] {
    return reply.map((block) => {
      if (!isThought(block)) {
        this.#prefix.add('assistant', block);
        return block;
      }
      const seal: Seal = [textOf(block), brief(this.#prefix.digest()), this.#previous];
      this.#follow(seal);
      if (block.type === 'thinking') return { ...block, signature: seal.join('.') };
      this.redacted.set(block.data, [...(this.redacted.get(block.data) ?? []), seal]);
      return block;
    });
  }

  #admit(thought: Thought, path: string) {
    const text = textOf(thought);
    const claimed =
      thought.type === 'thinking' ? [thought.signature.split('.')] : this.redacted.get(thought.data);
    const genuine = (claimed ?? []).filter((seal) => seal.length === 3 && seal[0] === text);
    if (genuine.length === 0) {
      throw invalid(
        `${path}: Invalid \`signature\` in \`${thought.type}\` block. Thinking blocks cannot be modified.`,
      );
    }
    const here = brief(this.#prefix.digest());
    const seal = genuine.find(([, prefix, previous]) => {
      if (!this.request.model.checksPrefix) return true;
      return prefix === here && (this.#previous === '' || this.#previous === previous);
    });
    if (seal) this.#follow(seal);
    return seal !== undefined;
  }

  #follow([text, prefix]: string[]) {
    this.#previous = `${text}${prefix}`;
  }

  #requireDropping(path: string) {
    const { thinking } = this.request.params;
    const binding = thinking && 'block_binding' in thinking ? thinking.block_binding : undefined;
    if (binding?.prefix_mismatch_behavior === 'drop_block') return;
    throw invalid(
      `${path}: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation. ` +
        'Remove the block, or set `thinking.block_binding.prefix_mismatch_behavior` to "drop_block".',
    );
  }
}
