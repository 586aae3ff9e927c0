import { randomUUID } from 'node:crypto';
import type { Start } from '#shared/desktop/start';
import { text } from '#shared/log/content';
import type { Draft, StartChore } from '#shared/log/events';
import type { Reach } from '#shared/network/reach';
import { startNote } from '../../agent/prompts';
import { SupplyStore } from '../../store/content/supplies';
import type { Home } from '../../store/home';
import type { Journal } from '../../store/journal';
import { ProfileStore } from '../../store/profiles';
import { listCopies, packCopy } from './copies';
import { refuseUnreachable, resolvePage } from './pages';

/** What a new session's log and folder need, so that any of its desktops can be readied from them alone. */
export interface StartPlan {
  opening: Draft[];
  fill(folder: string): Promise<void>;
}

function openingOf(chores: StartChore[]): Draft[] {
  if (chores.length === 0) return [];
  const note = startNote(chores);
  const told: Draft[] = note ? [{ type: 'message', from: 'app', parts: [text(note)] }] : [];
  return [{ type: 'start_planned', chores }, ...told];
}

/** Throws for whatever can be known to be wrong without a desktop. */
export async function planStart(
  home: Home,
  { profile, copy = [], setup = [], open = [] }: Start,
  reach?: Reach,
): Promise<StartPlan> {
  const saved = profile ? [await new ProfileStore(home).get(profile)] : [];
  const copies = (await listCopies(copy)).map((each) => ({ ...each, id: randomUUID() }));
  const copied = new Set(copies.flatMap(({ entries }) => entries.map(({ path }) => path)));
  const pages = open.map((page) => resolvePage(page, copied));
  if (reach) for (const page of pages) refuseUnreachable(page, reach);
  return {
    opening: openingOf([
      ...saved.map(({ name, version }) => ({ type: 'profile_loaded', name, version }) as const),
      ...copies.map(({ id, name }) => ({ type: 'copied', id, name }) as const),
      ...setup.map((command) => ({ type: 'set_up', command }) as const),
      ...(pages.length > 0 ? [{ type: 'pages_opened', pages } as const] : []),
    ]),
    async fill(folder) {
      for (const copy of copies) await new SupplyStore(folder).write(copy.id, (file) => packCopy(copy, file));
    },
  };
}

/** For a child agent. A desktop of its own starts as its parent's did, and a borrowed one is ready. */
export function inheritStart({ conversation, supplies }: Journal, isBorrowed: boolean): StartPlan {
  const chores = isBorrowed ? [] : conversation.run.startChores;
  return {
    opening: openingOf(chores),
    async fill(folder) {
      for (const chore of chores)
        if ('id' in chore) await new SupplyStore(folder).copyFrom(supplies, chore.id);
    },
  };
}
