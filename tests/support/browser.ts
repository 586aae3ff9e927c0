import { type Browser, chromium, type Locator, type Page, type WebSocketRoute } from 'playwright';
import { afterAll, expect, onTestFinished } from 'vitest';
import type { Activity } from '#shared/app/contract';
import { findChromium } from './requires';

/** Or Chromium emulates a graphics card, at a cost in processor time for every frame. */
const NO_GPU = ['--disable-gpu', '--disable-software-rasterizer'];

const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

/** One for each test file, since Vitest loads this module anew for each. */
let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

/** Opens the app, with storage of its own, until the test ends. An uncaught error in the page fails the test. */
export async function openWindow(
  url: string,
  { isFirstStart = false, isPhone = false, deviceScaleFactor = 1 } = {},
): Promise<Page> {
  browser ??= chromium.launch({ executablePath: findChromium(), args: NO_GPU });
  const page = await (await browser).newPage(
    isPhone ? PHONE : { viewport: { width: 1440, height: 900 }, deviceScaleFactor },
  );
  const errors: string[] = [];
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  page.on('pageerror', (error) => errors.push(error.message));
  // Or the tour would begin.
  if (!isFirstStart && url.startsWith('http'))
    await page
      .context()
      .addCookies([{ name: 'afterimage.tour', value: 'offered', url: new URL(url).origin }]);
  await page.goto(url);
  return page;
}

export function button(page: Page, name: string): Locator {
  return page.getByRole('button', { name, exact: true });
}

/** A closed dialog is hidden at once, but the app hears of it a frame later, and only then can open another. */
export function dialogsGone(page: Page): Promise<void> {
  return page.locator('dialog').first().waitFor({ state: 'detached' });
}

export function keepSlider(page: Page): Locator {
  return page.getByRole('slider', { name: /most recent images/ });
}

export function row(page: Page, turn: number | 'Next'): Locator {
  return page.getByRole('option', { name: turn === 'Next' ? /^Next:/ : new RegExp(`^Turn ${turn}:`) });
}

/** The hashes of the pictures that a row shows as sent. */
export async function sentIn(shown: Locator): Promise<string[]> {
  await shown.waitFor();
  const sources = await shown
    .locator('.tile.sent img')
    .evaluateAll((images) => images.map((image) => image.getAttribute('src')));
  return sources.map((source) => source?.match(/[0-9a-f]{64}/)?.[0] ?? `no hash in ${source}`);
}

/** Drags the slider over the named ticks, and keeps hold of it. */
export async function dragOver(page: Page, ...ticks: string[]): Promise<void> {
  const slider = keepSlider(page);
  await slider.locator('.slider-thumb').hover();
  await page.mouse.down();
  for (const tick of ticks) await slider.getByText(tick, { exact: true }).hover();
}

export async function paste(page: Page, text: string): Promise<void> {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.keyboard.press('ControlOrMeta+V');
}

/** Reloads the page, and gives a way to tell it of an activity that would take real seconds to come about. */
export async function activityReporter(page: Page, session: string) {
  const sockets: WebSocketRoute[] = [];
  await page.routeWebSocket(/./, (socket) => {
    socket.connectToServer();
    sockets.push(socket);
  });
  await page.reload();
  await page.getByRole('region', { name: 'Transcript' }).waitFor();
  // The contract's socket opens ahead of the desktop's.
  return (activity: Activity | null) =>
    sockets[0].send(JSON.stringify({ kind: 'push', push: { type: 'activity', session, activity } }));
}
