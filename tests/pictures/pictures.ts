/** Makes the manual's pictures from the real window: `npm run pictures`. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pngQuantize } from '@napi-rs/image';
import type { Locator, Page } from 'playwright';
import { expect, it } from 'vitest';
import { LONG_SAMPLE, STORY } from '#shared/log/samples';
import { appPaths } from '../../electron/paths';
import { ceilingFor, positionOf } from '../../renderer/context/budget/scale';
import { serveApp } from '../support/app';
import { button, keepSlider, openWindow, row } from '../support/browser';
import { encodeGif, type Frame } from './gif';

/** Less its sidebar, this is about as wide as GitHub shows a page. */
const WINDOW = { width: 1100, height: 900 };
const MOST_GIF_BYTES = 1_500_000;
const POINTER = `<svg id="pointer" width="20" height="28">
  <path d="M1 1v21l5-5 4 9 4-2-4-8h7z" stroke="white" stroke-width="1.5" /></svg>`;

const pathOf = (name: string) => join(appPaths.root, 'docs/images', name);

async function open(source: string): Promise<Page> {
  const page = await openWindow((await serveApp({ source })).url, { deviceScaleFactor: 1.5 });
  page.setDefaultTimeout(90_000);
  await page.setViewportSize(WINDOW);
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await page.getByRole('button', { name: 'Use 3 to' }).waitFor();
  return page;
}

/** The smallest box that holds all the parts. */
async function around(...parts: Locator[]) {
  const boxes = await Promise.all(parts.map((part) => part.boundingBox()));
  const x = Math.min(...boxes.map((box) => box.x));
  const y = Math.min(...boxes.map((box) => box.y));
  const width = Math.max(...boxes.map((box) => box.x + box.width)) - x;
  const height = Math.max(...boxes.map((box) => box.y + box.height)) - y;
  return { x, y, width, height };
}

async function photograph(page: Page, clip): Promise<Buffer> {
  await page.waitForFunction(() => [...document.images].every((image) => image.complete));
  return page.screenshot({ clip, animations: 'disabled' });
}

async function save(name: string, ...parts: Locator[]): Promise<void> {
  const png = await photograph(parts[0].page(), await around(...parts));
  await writeFile(pathOf(name), await pngQuantize(png));
}

it('drags the slider until the code is sent, pins it and drags back', async () => {
  const page = await open(STORY.forgets);
  const strip = page.locator('.turn-images');
  const clip = await around(page.getByRole('region', { name: 'Desktop' }), strip);
  const track = await keepSlider(page).locator('.slider-track').boundingBox();
  const thumbAt = (keep: number) => ({
    x: track.x + track.width * positionOf(keep, ceilingFor(STORY.failureTurn)),
    y: track.y + track.height / 2,
  });
  // A screenshot leaves out the real pointer.
  await page.evaluate((svg) => document.body.insertAdjacentHTML('beforeend', svg), POINTER);
  const frames: Frame[] = [];

  async function hold({ x, y }, ms: number): Promise<void> {
    await page.locator('#pointer').evaluate(({ style }, css) => {
      style.cssText = css;
    }, `position: fixed; left: ${x}px; top: ${y}px; z-index: 9999; pointer-events: none`);
    frames.push({ png: await photograph(page, clip), ms });
  }

  async function drag(stops: number[], restMs: number): Promise<void> {
    await keepSlider(page).locator('.slider-thumb').hover();
    await page.mouse.down();
    for (const keep of stops) {
      const thumb = thumbAt(keep);
      await page.mouse.move(thumb.x, thumb.y);
      await expect.poll(() => strip.locator('.tile.sent').count(), { timeout: 20_000 }).toBe(keep);
      await hold(thumb, keep === stops.at(-1) ? restMs : 200);
    }
    await page.mouse.up();
  }

  await hold(thumbAt(STORY.keep), 2200);
  await drag([4, 5, 6, 7, 8, 9, 10, 12, 14, STORY.leastKeep], 1800);

  const code = strip.locator(`.tile[data-image="${STORY.image}"]`);
  await code.hover();
  await code.locator('.tile-pin').click();
  // Away from the tile, whose magnified picture would cover the slider.
  await page.mouse.move(0, 0);
  await page.getByText('Clear pins').waitFor();
  const pin = await code.locator('.tile-pin').boundingBox();
  await hold({ x: pin.x + pin.width / 2, y: pin.y + pin.height / 2 }, 1200);
  await drag([12, 9, 7, 5, STORY.keep], 3000);

  const gif = await encodeGif(frames);
  await writeFile(pathOf('slider.gif'), gif);
  expect(gif.length).toBeLessThan(MOST_GIF_BYTES);
});

it('finds the code, and pins it', async () => {
  const page = await open(STORY.forgets);
  const find = page.getByRole('region', { name: 'Find' });
  await button(page, 'Find').click();
  await find.getByRole('searchbox').fill(STORY.fact);
  await button(page, `N = ${STORY.leastKeep} keeps it at turn ${STORY.turn}`).waitFor();
  await save('find.png', find.locator('.find-bar'), find.locator('.find-image'));

  await find.getByRole('button', { name: 'Pin', exact: true }).click();
  await page.locator(`.turn-images .tile.sent[data-image="${STORY.image}"]`).waitFor();
  await save('pinned.png', page.locator('.context-controls'), page.locator('.turn-images'));
});

it('shows the turn at which the cached share falls', async () => {
  const page = await open(STORY.forgets);
  await button(page, 'More figures').click();
  await page.getByRole('listbox').press('Home');
  await page.getByRole('listbox').blur();
  await row(page, 5).scrollIntoViewIfNeeded();
  await page.mouse.move(0, 0);
  await save('cached.png', row(page, 3), row(page, 5));
});

it('charts the cost at every N', async () => {
  const page = await open(LONG_SAMPLE);
  await page.getByText('less than All').waitFor();
  await page
    .locator('.insights')
    .getByRole('button', { name: /^Enlarge/ })
    .click();
  await page.mouse.move(0, 0);
  await save('cost.png', page.locator('.insights'));
});
