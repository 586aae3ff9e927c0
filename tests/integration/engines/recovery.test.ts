import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import {
  findEngine,
  ORPHAN_DAYS,
  ORPHAN_MINUTES,
  removeOrphans,
  surveyDesktops,
} from '../../../electron/service/engine/desktops';
import { findHome } from '../../../electron/store/home';
import { logPath } from '../../../electron/store/log-reader';
import { cli, startCli } from '../../support/cli';
import { BUILD_TIMEOUT_MS, ensureImage, testBackend, testEngine } from '../../support/docker';
import { bash, computer } from '../../support/fake-api';
import { createJournal } from '../../support/journal';
import { requires } from '../../support/requires';
import { containersOf, createService, until } from '../../support/service';
import { tempFolder } from '../../support/temp';
import { imageWith } from '../image-check/images';
import { openService, RUN } from './main-job';

const describeDocker = await requires('docker');
const minutesOn = (minutes) => Date.now() + minutes * 60_000;
const LATE = ORPHAN_MINUTES + 1;
const TOO_LATE = ORPHAN_DAYS * 24 * 60 + 1;

/** The container, which goes when the test ends. */
async function own(id) {
  const backend = await testBackend();
  onTestFinished(() => backend.remove(id));
  return (await testEngine()).docker.getContainer(id);
}

/** Kills a command in mid-run, after it has written a file in its sandbox. */
async function crash() {
  const opened = await openService([
    { calls: [bash('echo $((6 * 7))x > /tmp/a')] },
    { hang: true },
    { calls: [bash('cat /tmp/a')] },
  ]);
  const { child, done } = startCli(opened.home.root, RUN);
  await until(() => opened.api.received.length === 2);
  child.kill('SIGKILL');
  await done;
  const [{ id }] = await opened.service.listSessions();
  const [{ Id }] = await containersOf(id);
  return { ...opened, id, container: await own(Id) };
}

describeDocker('a desktop that is lost', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('is noticed while idle, and started again on Continue', async () => {
    const { service, start, goOn } = await openService([]);
    const session = await start();
    const { id } = session.journal.header;
    const events = [];
    session.journal.onEvent((event) => events.push(event));
    await session.ending;
    const container = await own(session.sandbox.id);
    await container.kill();
    await until(() => !service.sessions.find(id));
    expect(events).toContainEqual(
      expect.objectContaining({ text: expect.stringContaining('desktop stopped') }),
    );
    expect((await goOn(id)).told).toMatch(/The first task.*has been started again/);
    expect(await containersOf(id)).toMatchObject([{ Id: container.id, State: 'running' }]);
  });

  it('ends a run with a plain message', async () => {
    const kill = async () => {
      await (await own(session.sandbox.id)).kill();
      return { calls: [computer('screenshot')] };
    };
    const { start, goOn } = await openService([kill]);
    const session = await start();
    expect((await session.ending).reason).toMatch(/stopped answering.*continue the session/);
    expect((await goOn(session.journal.header.id)).outcome).toBe('finished');
  });

  it('is woken for a run when it has been paused', async () => {
    const { start, goOn } = await openService([{ text: 'Done' }, { calls: [computer('screenshot')] }]);
    const session = await start();
    await session.ending;
    const container = await own(session.sandbox.id);
    // The engine now and then gives up on freezing a container whose processes are busy.
    await vi.waitFor(() => container.pause(), { timeout: 30_000, interval: 500 });
    expect(await goOn(session.journal.header.id)).toMatchObject({
      outcome: 'finished',
      told: expect.stringContaining('the same desktop'),
    });
  });

  it('is set aside with its files when it will not start again', async () => {
    const image = await imageWith([
      'CMD ["sh", "-c", "mkdir /tmp/once && exec sh /opt/afterimage/desktop/start.sh"]',
    ]);
    const { service, goOn } = await openService([]);
    const session = await service.sessions.start({ task: 'Look', settings: { network: false, image } });
    const { id } = session.journal.header;
    await session.ending;
    const container = await own(session.sandbox.id);
    await container.kill();
    await until(() => !service.sessions.find(id));
    expect((await goOn(id)).told).toContain('this is a new one');
    await service.sessions.find(id).close();
    expect(await (await testBackend()).list(id)).toMatchObject([{ id: container.id, kept: true }]);
  });

  it('is stopped when its files pass the limit, and goes on once room is made', async () => {
    // The engine counts a sparse file at its full length, so this takes no disk.
    const { service, start, goOn } = await openService([
      {
        calls: [
          bash(
            'echo $((6 * 7))x > /tmp/a; (while :; do truncate -s +2G /tmp/big; sleep 0.2; done) & sleep 100',
          ),
        ],
      },
      { calls: [bash('rm /tmp/big; cat /tmp/a')] },
    ]);
    const session = await start();
    const { id } = session.journal.header;
    expect((await session.ending).outcome).not.toBe('finished');
    await until(() => !service.sessions.find(id));
    const [{ Id, State }] = await containersOf(id);
    await own(Id);
    expect(State).toBe('exited');
    expect(await goOn(id)).toMatchObject({
      outcome: 'finished',
      told: expect.stringMatching(/more than the limit of 10 GB.*42x/),
    });
  });
});

describeDocker('containers left by a crash', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('are listed by doctor, kept for a while, and taken up again', async () => {
    const { home, id, container, goOn } = await crash();
    const { stdout } = await cli(home.root, ['doctor']);
    expect(stdout).toContain(`(${id}): left behind, and kept for ${ORPHAN_DAYS} days more`);
    await removeOrphans(await findEngine(home), home, minutesOn(ORPHAN_MINUTES - 1));
    expect((await goOn(id)).told).toMatch(/the same desktop.*42x/);
    expect(await containersOf(id)).toMatchObject([{ Id: container.id }]);
  });

  it('are stopped after an hour, and keep their files for days', async () => {
    const { home, id, goOn } = await crash();
    for (const minutes of [LATE, TOO_LATE - 2]) {
      await removeOrphans(await findEngine(home), home, minutesOn(minutes));
      expect(await containersOf(id)).toMatchObject([{ State: 'exited' }]);
    }
    expect((await goOn(id)).told).toMatch(/has been started again.*42x/);
  });

  it('are removed by the next start once their session has been quiet for long enough', async () => {
    const { home, id, goOn } = await crash();
    const then = new Date(minutesOn(-TOO_LATE));
    utimesSync(logPath(join(home.sessions, id)), then, then);
    await createService(home);
    await until(async () => (await containersOf(id)).length === 0);
    expect((await goOn(id)).told).toContain('this is a new one');
  });

  it('are told from those that are in use or belong elsewhere', async () => {
    const home = findHome(tempFolder());
    const engine = await findEngine(home);
    const [held, closed] = [await createJournal({}, home), await createJournal({}, home)];
    onTestFinished(() => held.close());
    await closed.close();
    // Only their labels matter, so they need not run a desktop.
    const options = {
      image: await imageWith(['CMD ["true"]']),
      size: { width: 640, height: 480 },
      network: false,
    };
    const make = async (session, maker = engine) =>
      (await own(await maker.create({ ...options, session }))).id;
    const spared = {
      [await make(held.header.id)]: 'in use',
      [await make(closed.header.id, await findEngine(findHome(tempFolder())))]: 'another home',
      [await make('check', await testBackend('another machine'))]: 'another home',
      [await make('not-here')]: 'unknown session',
    };
    const ofSession = { [await make(closed.header.id)]: 'orphan' };
    const orphans = { ...ofSession, [await make('check')]: 'orphan' };
    const standingsAfter = async (minutes) => {
      await removeOrphans(engine, home, minutesOn(minutes));
      const made = (await surveyDesktops(engine, home)).filter(({ id }) => id in spared || id in orphans);
      return Object.fromEntries(made.map(({ id, standing }) => [id, standing]));
    };
    expect(await standingsAfter(1)).toEqual({ ...spared, ...orphans });
    expect(await standingsAfter(LATE)).toEqual({ ...spared, ...ofSession });
    expect(await standingsAfter(TOO_LATE)).toEqual(spared);
  });

  it('do not include one from --keep-sandbox, even after its session has gone on', async () => {
    const { home, service, goOn } = await openService([]);
    const { session, container } = (await cli(home.root, [...RUN, '--keep-sandbox'])).json;
    await own(container);
    expect((await goOn(session)).told).toContain('the same desktop');
    await service.sessions.command(session, { type: 'close' });
    await removeOrphans(await findEngine(home), home, minutesOn(TOO_LATE));
    expect(await containersOf(session)).toMatchObject([{ Id: container, State: 'running' }]);
  });
});
