import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { type Browser, chromium, type Page } from 'playwright';
import type { Image } from '#shared/log/content';
import { Conversation } from '#shared/log/conversation';
import { appPaths } from '../../electron/paths';
import { ImageStore } from '../../electron/store/content/images';
import { LogReader, logPath } from '../../electron/store/log-reader';
import { setup as build } from '../support/setup/build';
import { longSession } from './long-session';
import { needChromium } from './needs';
import { duration, formatMs, median, type Result, repeat } from './report';

const LONG = { id: 'long', turns: 2000 };
const HUGE = { id: 'huge', turns: 10_000 };
type Session = typeof LONG;

const OPENINGS = 3;
const DRAG = { sweeps: 4, movesPerSweep: 120 };
const SCREENFULS = 100;
const TARGETS = { frameMs: 17, smoothShare: 0.95, followMs: 100, openMs: 1000, heapMb: 150 };

/** The sample's screenshots in rotation. A number after the end of each file makes it unlike any other. */
async function storeScreenshots(store: ImageStore, count: number): Promise<Image[]> {
  const sample = join(appPaths.resources, 'sample');
  const { history } = new Conversation((await new LogReader(sample).read()).events);
  const refs = history.images
    .filter(({ image }) => image.kind === 'screenshot')
    .map(({ image }) => image.ref);
  const files = await Promise.all(refs.map((ref) => new ImageStore(sample).read(ref)));
  return repeat(count, async (turn): Promise<Image> => {
    const file = Buffer.concat([files[turn % files.length], Buffer.from(String(turn))]);
    return { type: 'image', kind: 'screenshot', ref: await store.put(file, refs[turn % refs.length]) };
  });
}

/** Past 2,000 turns the screenshots repeat, which spares the disk and changes nothing that is on show. */
async function writeSession(home: string, { id, turns }: Session): Promise<void> {
  const folder = join(home, 'sessions', id);
  const stored = await storeScreenshots(new ImageStore(folder), LONG.turns);
  const { events } = longSession(
    Array.from({ length: turns }, (_, turn) => ({ ...stored[turn % stored.length] })),
  );
  await writeFile(logPath(folder), events.map((event) => `${JSON.stringify(event)}\n`).join(''));
}

/** From the start of navigation, with an empty browser cache, until the last row has been painted. */
async function open(browser: Browser, url: string, { turns }: Session): Promise<{ page: Page; ms: number }> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(url, { waitUntil: 'commit' });
  const ms = await page.evaluate(async (lastRow) => {
    while (!document.getElementById(lastRow)) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now();
  }, `row-${turns}`);
  return { page, ms };
}

/** From a click in the session list, in a fresh page that shows the sample, until the last row has been painted. */
async function openFromList(browser: Browser, url: string): Promise<number> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(() => sessionStorage.setItem('afterimage.session', 'sample'));
  await page.goto(url);
  await page.getByText('less than All').waitFor();
  const ms = await page.getByRole('button', { name: /A long task/ }).evaluate(async (item, lastRow) => {
    const startedAt = performance.now();
    item.click();
    while (!document.getElementById(lastRow)) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now() - startedAt;
  }, `row-${LONG.turns}`);
  await page.close();
  return ms;
}

/** The time between frames while the mouse sweeps the whole track, a move for each frame. */
async function drag(page: Page): Promise<number[]> {
  const { x, y, width, height } = await page
    .getByRole('slider', { name: /most recent images/ })
    .boundingBox();
  await page.mouse.move(x, y + height / 2);
  const frames = await page.evaluateHandle(() => {
    const times: number[] = [];
    void (async () => {
      while (!Object.isFrozen(times))
        await new Promise(requestAnimationFrame).then((time) => Object.isFrozen(times) || times.push(time));
    })();
    return times;
  });
  await page.mouse.down();
  for (let sweep = 1; sweep <= DRAG.sweeps; sweep++) {
    await page.mouse.move(x + (sweep % 2) * width, y + height / 2, { steps: DRAG.movesPerSweep });
  }
  await page.mouse.up();
  const times = await frames.evaluate((recorded) => Object.freeze(recorded));
  return times.slice(1).map((time, index) => time - times[index]);
}

/** From a key press on the slider until the rows have been painted at the new N. */
async function catchUp(page: Page, key: string): Promise<number> {
  return page.getByRole('slider', { name: /most recent images/ }).evaluate(async (slider, key) => {
    const startedAt = performance.now();
    const meaning = document.querySelector('.mode-meaning');
    const before = meaning.textContent;
    slider.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));
    while (meaning.textContent === before) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now() - startedAt;
  }, key);
}

/** The largest heap, garbage included, while the rows and then the transcript pass by a screenful at a time. */
async function scroll(page: Page): Promise<number> {
  const devtools = await page.context().newCDPSession(page);
  let peak = 0;
  for (const list of [page.getByRole('listbox'), page.locator('.transcript-scroller')]) {
    for (let left = Infinity, screenful = 0; left > 0 && screenful < SCREENFULS; screenful++) {
      left = await list.evaluate(async (element) => {
        element.dispatchEvent(new WheelEvent('wheel'));
        element.scrollTop -= element.clientHeight;
        await new Promise(requestAnimationFrame);
        return element.scrollTop;
      });
      peak = Math.max(peak, (await devtools.send('Runtime.getHeapUsage')).usedSize);
    }
  }
  return peak / 1e6;
}

async function measureSlider(page: Page, { turns }: Session): Promise<Result[]> {
  const at = `at ${turns.toLocaleString('en-US')} turns`;
  const frames = await drag(page);
  const smooth = frames.filter((ms) => ms < TARGETS.frameMs).length / frames.length;
  await page.locator('.mode-meaning', { hasText: /^N = 0$/ }).waitFor();
  const lags = await repeat(9, () => catchUp(page, 'ArrowRight'));
  return [
    {
      name: `Frames under ${TARGETS.frameMs} ms while dragging, ${at}`,
      value: `${(100 * smooth).toFixed(1)}% of ${frames.length}, longest ${formatMs(Math.max(...frames))}`,
      target: { text: `at least ${100 * TARGETS.smoothShare}%`, met: smooth >= TARGETS.smoothShare },
    },
    duration(`From a move of the slider to the rows, ${at}`, median(lags), TARGETS.followMs),
  ];
}

async function measureLong(browser: Browser, url: string): Promise<Result[]> {
  const [first, ...later] = await repeat(1 + OPENINGS, async () => {
    const { page, ms } = await open(browser, url, LONG);
    await page.close();
    return ms;
  });
  const switches = await repeat(OPENINGS, () => openFromList(browser, url));
  const { page } = await open(browser, url, LONG);
  const slider = await measureSlider(page, LONG);
  await page.getByRole('radio', { name: 'As sent' }).check();
  const heap = await scroll(page);
  return [
    duration('Opening 2,000 turns from the list', median(switches), TARGETS.openMs),
    duration('Loading the app and opening them', median(later), TARGETS.openMs),
    duration('The same, the first time', first, TARGETS.openMs),
    ...slider,
    {
      name: 'Largest JavaScript heap while scrolling',
      value: `${heap.toFixed(0)} MB`,
      target: { text: `under ${TARGETS.heapMb} MB`, met: heap < TARGETS.heapMb },
    },
  ];
}

async function measureHuge(browser: Browser, url: string): Promise<Result[]> {
  return measureSlider((await open(browser, url, HUGE)).page, HUGE);
}

type Measure = (browser: Browser, url: string) => Promise<Result[]>;

async function serveAndMeasure(home: string, executablePath: string, measure: Measure): Promise<Result[]> {
  const app = spawn(process.execPath, [join(appPaths.root, 'out/main/cli.js'), 'serve', '--port', '0'], {
    env: {
      AFTERIMAGE_HOME: home,
      DOCKER_HOST: `unix://${join(home, 'no-docker.sock')}`,
      ANTHROPIC_BASE_URL: 'http://api.invalid',
    },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const closed = once(app, 'close');
  let browser: Browser | undefined;
  try {
    browser = await chromium.launch({ executablePath });
    for await (const url of createInterface(app.stdout)) return await measure(browser, url);
    throw new Error('The app did not start.');
  } finally {
    await browser?.close();
    app.kill('SIGTERM');
    await closed;
  }
}

/** Each session has a home, a service and a browser of its own, so that its first load is a true first. */
async function withSession(session: Session, executablePath: string, measure: Measure): Promise<Result[]> {
  const home = await mkdtemp(join(tmpdir(), 'afterimage-bench-'));
  try {
    await writeSession(home, session);
    return await serveAndMeasure(home, executablePath, measure);
  } finally {
    await rm(home, { recursive: true });
  }
}

export default async function windowSpeed(): Promise<Result[]> {
  const executablePath = needChromium();
  build();
  return [
    ...(await withSession(LONG, executablePath, measureLong)),
    ...(await withSession(HUGE, executablePath, measureHuge)),
  ];
}
