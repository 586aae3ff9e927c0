import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection, Handlers, Params, Push, Readiness } from '#shared/app/contract';
import { messageOf } from '#shared/errors';
import { appPaths } from '../../paths';
import { requireImage } from '../../sandbox/errors';
import { ImageStore } from '../../store/content/images';
import { sizeOf } from '../../store/files';
import type { Home } from '../../store/home';
import { loadSettings, saveSettings } from '../../store/settings';
import { coalesce } from '../coalesce';
import { findEngine } from '../engine/desktops';
import type { Imports } from '../imports/imports';
import { defaultUpstream, type ProxySwitch } from '../proxy-switch';
import { refusePrivate } from '../session/network';
import { deleteSession, type SessionKeeper } from '../session/removal';
import type { Shelf } from '../stored/library';
import { attachmentHandlers } from './attachment-handlers';
import { type ExportParts, exportHandlers } from './export-handlers';
import { feedActivity, feedEvents } from './feed';
import { fileHandlers } from './file-handlers';
import { findHandlers } from './find-handlers';
import type { ImageUploads } from './image-uploads';
import { importHandlers } from './import-handlers';
import { type RequestParts, requestHandlers } from './request-handlers';
import { type SweepParts, sweepHandlers } from './sweep-handlers';
import { thingHandlers } from './thing-handlers';
import { UploadedCopies } from './uploaded-copies';

/** Sessions of other processes change without telling us. */
const LIST_POLL_MS = 1000;
/** The pause after a listing, for each running session. Hundreds of them change faster than they can be listed. */
const LIST_REST_MS = 4;

/** What of the service a window's calls reach. */
interface ServiceParts extends SessionKeeper, ExportParts, RequestParts, SweepParts {
  imports: Imports;
  uploads: ImageUploads;
  proxy: ProxySwitch;
  focus?: string;
  readShelf(): Promise<Shelf>;
}

async function checkEngine(home: Home): Promise<Readiness['docker']> {
  try {
    const backend = await findEngine(home);
    requireImage(backend, (await loadSettings(home)).image);
    const { isDefaultImageBuilt } = await import('../engine/sandbox-image');
    return { ready: true, ...backend.info, imageBuilt: await isDefaultImageBuilt(backend) };
  } catch (error) {
    return { ready: false, problem: messageOf(error) };
  }
}

/** How many bytes one of a session's screenshots would take in another format. */
async function measureFormat(
  folder: string,
  { image, ...encoding }: Params<'measureFormat'>,
): Promise<number> {
  const { decodeFrame, encodeFrame } = await import('../../sandbox/frame');
  const frame = await decodeFrame(await new ImageStore(folder).read(image));
  return (await encodeFrame(frame, encoding)).length;
}

/** Answers one window. It keeps nothing that a reload could lose. */
export function connectWindow(service: ServiceParts, push: (message: Push) => void): Connection {
  const { home, keys, library, sessions, imports, uploads, proxy } = service;
  const closing = new AbortController();
  const copies = new UploadedCopies(home);
  let watching = new AbortController();
  let listTimer: NodeJS.Timeout | undefined;
  let lastList = '';
  let running = 0;

  const pushList = coalesce(async () => {
    const listing = await service.listSessions();
    const json = JSON.stringify(listing);
    if (listTimer && json !== lastList) push({ type: 'sessions', sessions: listing });
    lastList = json;
    running = listing.filter(({ state }) => state === 'running').length;
  });
  const pushAndRest = coalesce(async () => {
    await pushList();
    await sleep(running * LIST_REST_MS, undefined, { signal: closing.signal });
  });
  const refreshList = (): void => {
    // What makes a listing fail, such as a broken settings file, is reported by the next call.
    pushAndRest().catch(() => {});
  };
  sessions.on('change', refreshList);

  let lastShelf: Shelf | undefined;
  const refreshIfChanged = (shelf: Shelf): void => {
    if (shelf !== lastShelf) refreshList();
    lastShelf = shelf;
  };
  const poll = (): void => void service.readShelf().then(refreshIfChanged, () => {});

  const command = async (...order: Parameters<typeof sessions.command>): Promise<undefined> => {
    await sessions.command(...order);
  };

  const handlers: Handlers = {
    async open() {
      listTimer ??= setInterval(poll, LIST_POLL_MS);
      return {
        settings: await loadSettings(home),
        sessions: await service.listSessions(),
        focus: service.focus,
        proxy: proxy.status,
        defaultUpstream: defaultUpstream(),
      };
    },
    async checkReadiness() {
      return { docker: await checkEngine(home), key: await keys.readiness() };
    },
    async checkImage({ requires, ...recipe }) {
      const { checkImage } = await import('../engine/sandbox-image');
      return checkImage(home, recipe, requires);
    },
    async saveSettings(changes) {
      await saveSettings(home, changes);
      if (changes.models) library.forget();
      return loadSettings(home);
    },
    async setKey({ key }) {
      await keys.set(key);
      return keys.readiness();
    },
    async watch({ session }) {
      watching.abort();
      watching = new AbortController();
      feedActivity(session, sessions, push, watching.signal);
      await feedEvents(session, library.folderOf(session), push, watching.signal);
    },
    beginCopies: () => copies.begin(),
    appendCopy: ({ path, base64 }) =>
      copies.append(path, base64 === undefined ? undefined : Buffer.from(base64, 'base64')),
    async start({ withCopies, ...request }) {
      const start = (copy?: string[]): ReturnType<typeof sessions.start> =>
        uploads.sendWith(request.attach, (attach) =>
          sessions.start({ ...request, from: { ...request.from, copy }, attach }),
        );
      const { journal } = await (withCopies ? copies.use(start) : start());
      await pushList();
      return { session: journal.header.id };
    },
    send: ({ session, text, attach }) =>
      uploads.sendWith(attach, async (files) =>
        command(session, { type: 'send', text, images: await sessions.storeAttachments(session, files) }),
      ),
    async callByHand({ session, ...call }) {
      sessions.callByHand(session, call);
    },
    resume: ({ session, network }) => command(session, { type: 'resume' }, { network }),
    applyBudget: ({ session, budget }) => command(session, { type: 'budget', budget }),
    passUnchanged: ({ session }) => command(session, { type: 'budget', budget: {}, off: true }),
    measureFormat: async (params) => measureFormat(library.folderOf(params.session), params),
    readLibrary: ({ name }) => readFile(join(appPaths.library, name), 'utf8'),
    pause: ({ session }) => command(session, { type: 'pause' }),
    step: ({ session }) => command(session, { type: 'step' }),
    approve: ({ session, ...answer }) => command(session, { type: 'approve', ...answer }),
    async allowHost({ session, host }) {
      refusePrivate(host);
      await sessions.allow(session, host);
    },
    applyRules: ({ session, rules }) => command(session, { type: 'rules', rules }),
    summarise: ({ session }) => command(session, { type: 'summarise' }),
    judge: ({ session }) => command(session, { type: 'judge' }),
    rename: ({ session, title }) => command(session, { type: 'rename', title }),
    async delete({ session }) {
      await deleteSession(service, session);
      await pushList();
    },
    measureSession: async ({ session }) => sizeOf(library.folderOf(session)),
    listUnreadable: async () => (await service.readShelf()).problems,
    async compare(params) {
      const { compareWithClosest } = await import('../stored/comparing');
      return compareWithClosest(library, (await loadSettings(home)).models, params);
    },
    async replay({ session, ...reach }) {
      const { journal } = await sessions.replay(session, reach);
      await pushList();
      return { session: journal.header.id };
    },
    async fork({ session, ...options }) {
      const { journal } = await sessions.fork(session, options);
      await pushList();
      return { session: journal.header.id };
    },
    stop: ({ session }) => command(session, { type: 'stop' }),
    takeOver: ({ session }) => command(session, { type: 'take_over' }),
    handBack: ({ session }) => command(session, { type: 'hand_back' }),
    async startProxy(params) {
      await proxy.start(params);
    },
    async stopProxy() {
      await proxy.stop();
      await pushList();
    },
    ...importHandlers(imports, push, closing.signal, pushList),
    ...sweepHandlers(service, copies),
    ...exportHandlers(service, closing.signal),
    ...attachmentHandlers(uploads),
    ...thingHandlers(service),
    ...fileHandlers(sessions, copies),
    ...findHandlers(service, closing.signal),
    ...requestHandlers(service, closing.signal),
    close: ({ session }) => command(session, { type: 'close' }),
  };

  return {
    handlers,
    dispose() {
      closing.abort();
      watching.abort();
      copies.discard().catch(console.error);
      clearInterval(listTimer);
      listTimer = undefined;
      sessions.off('change', refreshList);
    },
  };
}
