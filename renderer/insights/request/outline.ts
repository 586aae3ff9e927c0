import { countOf, spellOut } from '#shared/budget/selection';
import { type Role, type WireObject, wireText } from '#shared/log/wire';
import { buildBody } from '#shared/plan/body';
import type { TurnPlan } from '#shared/plan/plan';
import { sharedBlocks } from '#shared/plan/prefix';
import { agentsBodyOf, imageLabel } from './stored-bodies';

/** A piece of a body that can be shown by itself. */
export interface Section {
  /** Where it stands in the body, such as `messages[4].content[0]`. */
  path: string;
  value: unknown;
  role?: Role;
}

/** A body cut into sections, with a few words in place of each image's base64. */
export interface Outline {
  plan: TurnPlan;
  sections: Section[];
  /** The index of the section that holds the first block of the messages. */
  firstBlock: number;
  /** Whether it comes from another agent's stored body, and not from the history. */
  isAgents: boolean;
}

/** How a body stands to the one before it. `at` is the first section that is new or different. */
export type BodyChange = { kind: 'first' } | { kind: 'same' } | { kind: 'grew' | 'edited'; at: number };

function sectionsOf(path: string, values: unknown, role?: Role): Section[] {
  if (!Array.isArray(values)) return values === undefined ? [] : [{ path, value: values, role }];
  return values.map((value, index) => ({ path: `${path}[${index}]`, value, role }));
}

/** A message with other fields than its content, as in another maker's API, stays in one piece. */
function messageSections({ path, value }: Section): Section[] {
  const { role, content, ...others } = Object(value);
  const isPlain = content !== undefined && Object.keys(others).length === 0;
  return isPlain ? sectionsOf(`${path}.content`, content, role) : [{ path, value, role }];
}

function rebuilt(plan: TurnPlan): WireObject {
  const numbers = spellOut(plan.sent).values();
  return buildBody(plan, ({ ref }) => imageLabel(ref, numbers.next().value));
}

export function outlineOf(plan: TurnPlan): Outline {
  const own = agentsBodyOf(plan);
  const body = own ?? rebuilt(plan);
  const list = 'messages' in body ? 'messages' : 'input';
  const { tools, system, [list]: messages, ...parameters } = body;
  const head = [
    { path: 'parameters', value: parameters },
    ...sectionsOf('tools', tools),
    ...sectionsOf('system', system),
  ];
  const blocks = sectionsOf(list, messages).flatMap(messageSections);
  return { plan, sections: [...head, ...blocks], firstBlock: head.length, isAgents: own !== undefined };
}

/** A section as the cache sees it: without marks, and a bare string like the block that it stands for. */
function promptText({ role, value }: Section): string {
  const block = typeof value === 'string' ? wireText(value) : value;
  return JSON.stringify([role, block], (name, each) => (name === 'cache_control' ? undefined : each));
}

/** An agent's own sections need not match the history's blocks, so they are compared as they stand. */
function compareSections({ sections }: Outline, previous: Outline): BodyChange {
  const at = previous.sections.findIndex((before, index) => {
    const section = sections[index];
    return index > 0 && (!section || promptText(section) !== promptText(before));
  });
  if (at >= 0) return { kind: 'edited', at: Math.min(at, sections.length - 1) };
  const { length } = previous.sections;
  return length < sections.length ? { kind: 'grew', at: length } : { kind: 'same' };
}

function firstEditInHead({ sections, firstBlock }: Outline, previous: Outline): number {
  const index = sections
    .slice(0, firstBlock)
    .findIndex((section, at) => JSON.stringify(section) !== JSON.stringify(previous.sections[at]));
  return index < 0 ? firstBlock : index;
}

/** Like the cache, it takes no notice of where the marks are. */
export function compareBodies(outline: Outline, previous: TurnPlan | undefined): BodyChange {
  if (!previous) return { kind: 'first' };
  const shared = sharedBlocks(previous, outline.plan);
  if (shared <= 0) return { kind: 'edited', at: firstEditInHead(outline, outlineOf(previous)) };
  if (outline.isAgents) return compareSections(outline, outlineOf(previous));
  const deleted = countOf(outline.plan.style.omitted, shared);
  const at = outline.firstBlock + shared - outline.plan.turn.start.blocks - deleted;
  if (shared < previous.turn.extent.blocks) return { kind: 'edited', at };
  return at < outline.sections.length ? { kind: 'grew', at } : { kind: 'same' };
}
