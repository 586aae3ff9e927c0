import type { Handlers, SessionListing } from '#shared/app/contract';
import { PAGE_DATA, type PageData, pageImage } from '#shared/app/export';
import type { Client } from '#shared/app/rpc';
import { DEFAULT_SETTINGS, type Settings } from '#shared/app/settings';
import { compare } from '#shared/compare/compare';
import type { Compared } from '#shared/compare/figures';
import { withPictures } from '#shared/compare/shown';
import { Conversation } from '#shared/log/conversation';
import type { SessionEvent } from '#shared/log/events';
import { withoutFiller } from '#shared/log/left-out';
import { advanceOverview, startOverview, withoutOwner } from '#shared/log/overview';
import { type ModelOverrides, modelOf } from '#shared/models/models';
import type { LinkEvents } from './link';

// An exported page has no service. This answers in its place, from the data in the page.

const NEEDS_APP = 'This is an exported page. That needs Afterimage itself.';
const CUT_SHORT = 'This file is incomplete. Ask for the export again.';
const NO_PICTURE = 'data:,';

const addresses = new Map<string, string>();

let pair: string[] = [];

/** The two runs that the page was exported to compare, or none. */
export function embeddedPair(): string[] {
  return pair;
}

export function embeddedText(id: string): string | undefined {
  return document.getElementById(id)?.textContent ?? undefined;
}

/** A short address, since the rows would otherwise compare whole pictures on every move of the slider. */
export function embeddedImage(id: string): string {
  const known = addresses.get(id);
  if (known) return known;
  const [, type, base64] = /^data:(.+?);base64,(.*)/.exec(embeddedText(pageImage(id)) ?? '') ?? [];
  if (!base64) return NO_PICTURE;
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const address = URL.createObjectURL(new Blob([bytes], { type }));
  addresses.set(id, address);
  return address;
}

function readData(): PageData {
  try {
    return JSON.parse(embeddedText(PAGE_DATA) ?? '');
  } catch (cause) {
    throw new Error(CUT_SHORT, { cause });
  }
}

function listingOf(events: SessionEvent[], models: ModelOverrides): SessionListing[] {
  const [header] = events;
  if (header?.type !== 'session') return [];
  const overview = events.reduce((so, event) => advanceOverview(so, event, models), startOverview(header));
  return [
    { ...withoutOwner(overview), task: withoutFiller(overview.task), hasDesktop: false, readOnly: true },
  ];
}

function toCompared(events: SessionEvent[], models: ModelOverrides): Compared {
  const setup = events.findLast((event) => event.type === 'setup');
  const model = modelOf(setup ?? { model: '' }, models);
  return { conversation: new Conversation(events), model, models, isHeld: false };
}

export function connectEmbedded({ onPush, onLink }: LinkEvents): Client {
  let logs: SessionEvent[][] = [];
  let settings: Settings = DEFAULT_SETTINGS;
  const list = (): SessionListing[] => logs.flatMap((events) => listingOf(events, settings.models));
  const logOf = (session: string): SessionEvent[] =>
    logs.find(([header]) => header?.type === 'session' && header.id === session) ?? [];

  const handlers: Partial<Handlers> = {
    async open() {
      const data = readData();
      logs = data.logs;
      settings = { ...settings, models: data.models };
      const sessions = list();
      const focus = sessions[0]?.id;
      pair = focus && data.compared ? [focus, data.compared] : [];
      return { settings, sessions, focus, proxy: null, defaultUpstream: '' };
    },
    checkReadiness: async () => ({
      docker: { ready: false, problem: NEEDS_APP },
      key: { source: null, canStore: false },
    }),
    async watch({ session }) {
      onPush({ type: 'events', session, from: 0, more: false, events: logOf(session), problems: [] });
    },
    async compare({ session, others: [other] }) {
      const [a, b] = [toCompared(logOf(session), settings.models), toCompared(logOf(other), settings.models)];
      return withPictures(compare(a, b), a.conversation, b.conversation);
    },
    /** A price that the reader enters lasts until the page is closed. */
    async saveSettings({ models = settings.models }) {
      settings = { ...settings, models };
      onPush({ type: 'sessions', sessions: list() });
      return settings;
    },
  };

  queueMicrotask(() => onLink('open'));
  return {
    call: (method, params) => handlers[method]?.(params) ?? Promise.reject(new Error(NEEDS_APP)),
  };
}
