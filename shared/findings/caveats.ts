import type { Preview } from '../forecast/preview';
import { formatCount, plural } from '../format';
import type { Absence } from '../log/content';
import type { Block } from '../log/wire';
import { totalInput } from '../models/cost';
import type { Maker } from '../models/makers';
import { findModel } from '../models/models';

type Caveat = (preview: Preview) => string | undefined;

const ABSENCES: Record<Absence['reason'], string> = {
  snipped: 'cut short or redacted',
  url: 'given by URL, which is never fetched',
  file: 'given by file id',
  missing: "not in the log's folder",
  oversized: 'too large to decode',
  elided: 'already elided',
};

function tally(names: string[], describe: (name: string, count: string) => string): string {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].map(([name, count]) => describe(name, formatCount(count))).join('; ');
}

function turnsWith({ asSent }: Preview, evidence: string): number {
  return asSent.filter(({ style }) => style.evidence === evidence).length;
}

export const unknownModels: Caveat = ({ unpriced }) =>
  unpriced.length > 0
    ? `${unpriced.join(', ')} is an unknown model: it is counted like the newest, with no price.`
    : undefined;

const UNPRICED = {
  fast: 'the price of fast mode',
  priority: 'the price of the priority tier',
  region: 'any premium for inference in the US',
  fallback: 'the attempts before a fallback model answered',
};

const leftOutOfCost: Caveat = ({ conversation, overrides }) => {
  const omissions = conversation.turns.flatMap(({ reply, envelope }) => [
    ...(reply?.usage.unpriced ?? []).map((name) => UNPRICED[name]),
    ...(reply?.usage.iterations ?? []).flatMap(({ model }) =>
      model && !findModel(model, overrides).price ? `the advisor ${model}, whose price is not known` : [],
    ),
    ...(envelope.setup.tools.some(({ type }) => String(type).startsWith('code_execution'))
      ? ['any charge for code execution']
      : []),
  ]);
  return omissions.length > 0 ? `The cost leaves out ${[...new Set(omissions)].join('; ')}.` : undefined;
};

const otherModel: Caveat = ({ conversation, model }) => {
  const { standsInFor } = conversation.next.envelope.setup;
  if (standsInFor === undefined) return undefined;
  const reported = conversation.turns.reduce(
    (sum, { reply }) => sum + (reply?.foreignUsage ? totalInput(reply.foreignUsage) : 0),
    0,
  );
  const named = standsInFor === null ? 'The log names no model' : `The log's model is ${standsInFor}`;
  const itsOwn = reported > 0 ? ` Its own API counted ${plural(reported, 'input token')}.` : '';
  return `${named}, so tokens and costs are as if sent to Claude (${model.id}).${itsOwn}`;
};

const RULES: Record<Maker, string | undefined> = {
  anthropic: undefined,
  openai: "Tokens and costs follow OpenAI's rules and list prices.",
  google: "Tokens and costs follow Gemini's rules and list prices.",
  other:
    "Its maker's rules are not known, so its tokens are estimated by Claude's, and no cache is simulated.",
};

const otherMaker: Caveat = ({ model: { maker, automaticCache } }) =>
  automaticCache
    ? `${RULES[maker]} Its cache is automatic and promises no hit, but a what-if takes it to hit whenever it can.`
    : RULES[maker];

const partial: Caveat = (preview) => {
  const count = turnsWith(preview, 'partial');
  if (count === 0) return undefined;
  return `Partial: ${plural(count, 'request')} continued a server-side thread and held only the new messages. The images before them count as sent, and any from before the log began are unknown.`;
};

const inferred: Caveat = (preview) => {
  const count = turnsWith(preview, 'inferred');
  if (count === 0) return undefined;
  return `For ${plural(count, 'turn')} the log has a history but no request. What each sent is inferred from the history, with caching only if a later request or its own usage shows it.`;
};

const absentImages: Caveat = ({ conversation }) => {
  const reasons = conversation.history.images.flatMap(({ image }) =>
    image.absence ? ABSENCES[image.absence.reason] : [],
  );
  if (reasons.length === 0) return undefined;
  return `The log has no pixels for ${plural(reasons.length, 'image')} (${tally(reasons, (why, count) => `${count} ${why}`)}). Their size is assumed, and their bytes are those of a blank picture.`;
};

function unknownTypes(block: Block): string[] {
  if (block.type === 'tool_result') return block.parts.flatMap(unknownTypes);
  return block.type === 'other' ? [block.block.type] : [];
}

const unknownBlocks: Caveat = ({ conversation }) => {
  const types = conversation.history.entries.flatMap(({ block }) => unknownTypes(block));
  if (types.length === 0) return undefined;
  return `Blocks of unknown kinds are kept, and counted as text: ${tally(types, (type, count) => `${count} × ${type}`)}.`;
};

const serverClearing: Caveat = ({ conversation }) =>
  conversation.next.envelope.setup.options.context_management
    ? 'It also asks the API to edit the context. The estimates leave out any results that it clears.'
    : undefined;

/** What another agent's log cannot tell, and what is assumed instead. */
export function caveatsOf(preview: Preview): string[] {
  return [
    unknownModels,
    leftOutOfCost,
    otherModel,
    otherMaker,
    partial,
    inferred,
    absentImages,
    unknownBlocks,
    serverClearing,
  ].flatMap((caveat) => caveat(preview) ?? []);
}
