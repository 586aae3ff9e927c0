import type { Locator, Page } from 'playwright';
import { expect, it } from 'vitest';
import { LONG_SAMPLE, STORY } from '#shared/log/samples';
import { serveApp } from '../support/app';
import { seriousViolations } from '../support/axe';
import { button, dragOver, keepSlider, openWindow, row } from '../support/browser';
import { requires } from '../support/requires';
import { writeTurns } from './written-session';

const describeChromium = await requires('chromium');

const tourOf = (page: Page): Locator => page.getByRole('region', { name: 'A short tour' });
const press = (page: Page, name: string) => tourOf(page).getByRole('button', { name, exact: true }).click();
const firstStart = async (options = {}) => openWindow((await serveApp(options)).url, { isFirstStart: true });

/** Waits for the words, and gives the dollars in them. */
async function hears(page: Page, words: string): Promise<string[]> {
  await expect.poll(() => tourOf(page).innerText()).toMatch(words);
  return (await tourOf(page).innerText()).match(/\$\d+\.\d+/g) ?? [];
}

/** Clicks what is outlined. The hover fails if anything covers it. */
async function clickPointed(page: Page): Promise<void> {
  const pointed = page.locator('[data-pointed]');
  await pointed.hover();
  await page.mouse.down();
  await page.mouse.up();
}

describeChromium('the tour', () => {
  it('is walked with the mouse in a small window, with no key and no engine', async () => {
    const page = await firstStart();
    await page.setViewportSize({ width: 1100, height: 700 });
    const totals = page.locator('.totals');
    await hears(page, 'Click another turn');
    expect(await seriousViolations(page)).toEqual([]);
    expect(await button(page, 'Set up').count()).toBe(0);
    // The middle of a row is a tile, which must not open.
    await row(page, STORY.turn - 1).click();
    expect(await page.getByRole('dialog').count()).toBe(0);
    await hears(page, `Turn ${STORY.turn - 1} has ${STORY.turn - 2} screenshots`);
    await hears(page, `3 sent to the model, and ${STORY.turn - 5} elided`);

    await press(page, 'Next');
    const place = await keepSlider(page).boundingBox();
    await dragOver(page, '1', '10');
    await page.mouse.up();
    await hears(page, `At N = 10, turn ${STORY.turn} sends 10 of`);
    expect(await totals.innerText()).toContain((await tourOf(page).innerText()).match(/[\d.]+ [kM]B/)[0]);
    expect(await keepSlider(page).boundingBox()).toEqual(place);

    await press(page, 'Next');
    await hears(page, `Click image ${STORY.image}`);
    await clickPointed(page);
    await hears(page, 'Close it');
    const viewer = page.getByRole('dialog');
    const [bar, dialog] = await Promise.all([tourOf(page).boundingBox(), viewer.boundingBox()]);
    expect(dialog.y).toBeGreaterThanOrEqual(bar.y + bar.height);
    const [fate] = (await viewer.innerText()).match(/elided since turn \d+/);
    await clickPointed(page);
    await hears(page, fate);
    const failed = await totals.innerText();

    await press(page, 'Next');
    await clickPointed(page);
    await hears(page, 'With the pin');
    await page.reload();
    await hears(page, 'With the pin');
    await page.locator(`[data-tour="strip"] .tile.sent[data-image="${STORY.image}"]`).waitFor();
    await clickPointed(page);
    const [, failing] = await hears(page, 'this run costs a simulated');
    expect(failed).toContain(failing);
    await clickPointed(page);
    const [all] = await hears(page, 'Over 118 turns');
    await keepSlider(page).press('End');
    await expect.poll(() => totals.innerText()).toContain(all);

    await press(page, 'Next');
    await page.locator('[data-pointed]').getByRole('button', { name: 'Record…' }).click();
    await page.getByRole('dialog').press('Escape');
    await press(page, 'Finish');
    await page.reload();
    await button(page, 'Set up').waitFor();
    expect(await tourOf(page).count()).toBe(0);
  });

  it('is skipped, found again, worked by keyboard, and waits for someone who wanders off', async () => {
    const page = await firstStart();
    await press(page, 'Skip tour');
    expect(await page.locator('.tour, [data-pointed]').count()).toBe(0);
    await button(page, 'Tour').click();
    await hears(page, 'Click another turn');
    const type = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await type('Tab', 'Enter', 'ArrowUp');
    await hears(page, `Turn ${STORY.turn - 1} has`);
    await type('t', 'Enter', 'Tab', 'Enter', 'ArrowRight');
    await hears(page, 'At N = 4');
    await type('t', 'Enter', 'Tab', 'Enter', 'Enter');
    await hears(page, `Image ${STORY.image} is the only screenshot`);
    await type('Escape');
    await hears(page, 'had been elided since');
    await press(page, 'Back');
    await press(page, 'Next');

    await page.locator(`[data-session="${LONG_SAMPLE}"]`).click();
    await hears(page, 'The tour waits');
    await press(page, 'Resume');
    await hears(page, `turn ${STORY.turn} sends`);
    await press(page, 'Back');
    await hears(page, 'Step 1 of 5');
  });

  it.each([
    ['has sessions', { prepare: (home: string) => writeTurns(home, 2) }],
    ['names a session', { source: STORY.forgets }],
  ])('stays away from someone who %s', async (_, options) => {
    const page = await firstStart(options);
    await keepSlider(page).waitFor();
    expect(await tourOf(page).count()).toBe(0);
  });
});
