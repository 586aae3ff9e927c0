import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { SessionEvent } from '#shared/log/events';
import { appPaths } from '../../electron/paths';
import type { HeldSession } from '../../electron/service/session/held-session';
import type { Sessions } from '../../electron/service/sessions';
import { LogReader, logPath } from '../../electron/store/log-reader';
import type { Body, Step } from '../support/fake-api/script';

/** Sessions by the ids that they are to have as samples. */
type Recorded = Record<string, HeldSession>;

export interface Recording {
  /** Plays the model. */
  script(request: { index: number; body: Body }): Step | undefined | Promise<Step | undefined>;
  /** Throws unless the runs went as they should. */
  run(sessions: Sessions): Promise<Recorded>;
}

function asSample(event: SessionEvent, id: string, recorded: Recorded): SessionEvent {
  if (event.type === 'desktop_opened') return { ...event, container: id };
  if (event.type !== 'session') return event;
  const original = Object.keys(recorded).find(
    (name) => recorded[name]?.journal.header.id === event.fork?.session,
  );
  const fork = event.fork && { ...event.fork, session: original ?? event.fork.session };
  // The fork code expects a live model to go on, so it leaves `scripted` out.
  return { ...event, id, fork, scripted: true };
}

async function copyFiles(source: string, target: string): Promise<void> {
  for (const name of await readdir(source).catch(() => [])) {
    await mkdir(target, { recursive: true });
    // A copy would keep the store's owner-only mode.
    await writeFile(join(target, name), await readFile(join(source, name)));
  }
}

/** Replaces each sample in resources/ with its session's log and files. */
export async function publish(recorded: Recorded): Promise<void> {
  for (const [id, { journal }] of Object.entries(recorded)) {
    const target = join(appPaths.resources, id);
    const { events } = await new LogReader(journal.folder).read();
    await rm(target, { recursive: true, force: true });
    for (const part of ['images', 'supplies', 'image-text'])
      await copyFiles(join(journal.folder, part), join(target, part));
    const lines = events.map((event) => `${JSON.stringify(asSample(event, id, recorded))}\n`);
    await writeFile(logPath(target), lines.join(''));
  }
}
