import { chromium, type Locator, type Page } from 'playwright';
import { expect, onTestFinished } from 'vitest';
import { findChromium } from './requires';

/** Opens the app in Chromium until the test ends. An uncaught error in the page fails the test. */
export async function openWindow(url: string): Promise<Page> {
  const browser = await chromium.launch({ executablePath: findChromium() });
  const errors: string[] = [];
  onTestFinished(async () => {
    await browser.close();
    expect(errors).toEqual([]);
  });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.on('pageerror', (error) => errors.push(error.message));
  await page.goto(url);
  return page;
}

export function button(page: Page, name: string): Locator {
  return page.getByRole('button', { name, exact: true });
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
  const slider = page.getByRole('slider');
  await slider.locator('.slider-thumb').hover();
  await page.mouse.down();
  for (const tick of ticks) await slider.getByText(tick, { exact: true }).hover();
}
