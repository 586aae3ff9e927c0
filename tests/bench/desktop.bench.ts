import { setTimeout as sleep } from 'node:timers/promises';
import type { Backend } from '../../electron/sandbox/backend';
import { Sandbox } from '../../electron/sandbox/sandbox';
import { type Driver, drive } from '../integration/sandbox/driver';
import { ensureImage, startSandbox, testBackend } from '../support/docker';
import { withUsualTools } from './desktop/image';
import { lookAlike } from './desktop/judge';
import { exec, type Method, ours, scrot, usual } from './desktop/methods';
import { SCENES, type Scene } from './desktop/scenes';
import { needDocker } from './needs';
import { duration, formatMs, median, type Result, repeat, timed } from './report';

const ROUNDS = 5;
const TEXT = 'The quick brown fox, 42 (or so) Times, jumps over!'.repeat(10);

interface Shot {
  ms: number;
  early: boolean;
}

/** Plays the scene once with no hurry, and gives a function that holds a method to that picture. */
async function rehearse(scene: Scene, driver: Driver, sandbox: Sandbox) {
  const reset = async (): Promise<void> => {
    await driver.rest();
    await scene.reset(driver);
    await driver.rest();
  };
  await driver.closePrograms();
  await scene.open(driver);
  await reset();
  const before = await scrot(sandbox);
  const finished = await usual(sandbox, scene.finishedAfterMs).shoot(scene.input);
  const pointer = await driver.sandbox().helper.call('pointer', {});
  if (await lookAlike(before, finished, pointer)) throw new Error(`Nothing happened in "${scene.name}".`);

  return async (method: Method): Promise<Shot> => {
    await reset();
    const startedAt = performance.now();
    const png = await method.shoot(scene.input);
    return { ms: performance.now() - startedAt, early: !(await lookAlike(png, finished, pointer)) };
  };
}

function summarise(name: string, shots: Shot[]) {
  const ms = median(shots.map((shot) => shot.ms));
  const early = shots.filter((shot) => shot.early).length;
  return { ms, early, row: { name, value: `${formatMs(ms)}, ${early} of ${shots.length} early` } };
}

async function compare(scene: Scene, driver: Driver, sandbox: Sandbox): Promise<Result[]> {
  const methods = [ours(driver), usual(sandbox, 500), usual(sandbox, 2000)];
  const play = await rehearse(scene, driver, sandbox);
  // The methods take turns, so that a passing load on the machine falls on all of them.
  const rounds = await repeat(scene.rounds, () => repeat(methods.length, (index) => play(methods[index])));
  const [own, short, long] = methods.map(({ name }, index) =>
    summarise(
      `${scene.name}: ${name}`,
      rounds.map((shots) => shots[index]),
    ),
  );
  const results = [{ ...own.row, target: { text: 'none early', met: own.early === 0 } }, short.row, long.row];
  if (scene.maxShare === undefined) return results;
  const share = own.ms / short.ms;
  const target = { text: `at most ${scene.maxShare}`, met: share <= scene.maxShare };
  return [...results, { name: `${scene.name}: ours ÷ 0.5 s wait`, value: share.toFixed(2), target }];
}

/** The time until a program in a terminal has the whole text. */
async function typing(driver: Driver, type: (text: string) => Promise<unknown>): Promise<number> {
  await driver.closePrograms();
  await driver.sh(': > /tmp/typed; xterm -e "cat > /tmp/typed" &');
  await driver.rest();
  return timed(async () => {
    await type(`${TEXT}\n`);
    const patience = AbortSignal.timeout(10_000);
    while ((await driver.read('/tmp/typed')) !== `${TEXT}\n`) await sleep(2, undefined, { signal: patience });
  });
}

async function compareTyping(driver: Driver, sandbox: Sandbox): Promise<Result[]> {
  const own = await repeat(ROUNDS, () => typing(driver, (text) => driver.act('type', { text })));
  const xdotool = await typing(driver, (text) => exec(sandbox, ['xdotool', 'type', text]));
  return [
    duration(`Typing ${TEXT.length} characters: ours`, median(own), 500),
    duration(`Typing ${TEXT.length} characters: xdotool`, xdotool),
  ];
}

async function starting(backend: Backend, image: string): Promise<Result[]> {
  const options = { image, size: { width: 1280, height: 800 }, network: false, session: 'bench' };
  const times = await repeat(ROUNDS, async () => {
    const startedAt = performance.now();
    const sandbox = await Sandbox.start(backend, options);
    const first = performance.now() - startedAt;
    try {
      return { first, settled: first + (await timed(() => sandbox.capture())) };
    } finally {
      await sandbox.remove();
    }
  });
  return [
    duration('Start to first frame', median(times.map(({ first }) => first)), 1500),
    duration('Start to settled desktop', median(times.map(({ settled }) => settled))),
  ];
}

/**
 * All methods run in one container, whose image is ours plus `xdotool` and `scrot`. Each scene is first played
 * with a wait of 2 to 10 s, to record how it ends. A start is timed with the image built and without the image
 * check, and its first frame may come before the launcher bar. `xdotool` types once, at its default delay.
 */
export default async function desktop(): Promise<Result[]> {
  await needDocker();
  const backend = await testBackend();
  const image = await ensureImage();
  const results = await starting(backend, image);
  const sandbox = await startSandbox({ image: await withUsualTools(backend, image) });
  try {
    const driver = drive(() => sandbox);
    results.push(...(await compareTyping(driver, sandbox)));
    for (const scene of SCENES) results.push(...(await compare(scene, driver, sandbox)));
    return results;
  } finally {
    await sandbox.remove();
  }
}
