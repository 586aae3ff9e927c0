import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { button, dragOver, keepSlider, openWindow, row, sentIn } from '../support/browser';
import { requires } from '../support/requires';
import { writeTurns } from './written-session';

const describeChromium = await requires('chromium');

async function openWritten(turns: number, model?: string) {
  const { url, home } = await serveApp({ prepare: (home) => writeTurns(home, turns, 'Look', model) });
  const page = await openWindow(url);
  await row(page, turns).waitFor();
  return { page, home };
}

describeChromium('the context panel', () => {
  it('previews batches and clearing, keeps M within N, and says what is in use', async () => {
    const { page } = await openWritten(5);
    expect(await page.getByRole('option', { name: /Loses reasoning/ }).count()).toBe(1);
    expect(await row(page, 5).innerText()).not.toMatch(/thoughts|cached|reported/);
    await button(page, 'More figures').click();
    expect(await row(page, 5).innerText()).toContain('900 tokens reported');
    expect(await row(page, 5).innerText()).toContain('3 thoughts lost');
    const least = page.getByRole('slider', { name: 'and at least M' });
    await least.press('ArrowRight');
    expect(await sentIn(row(page, 5))).toHaveLength(3);
    await least.press('Home');
    expect(await sentIn(row(page, 5))).toHaveLength(1);
    expect(await least.getAttribute('aria-valuetext')).toBe('1: 1 to 3 images, elided 3 at a time');

    await button(page, 'Options').click();
    await page.getByRole('switch', { name: 'Let the API clear' }).check();
    expect(await row(page, 5).locator('.tile.cleared').count()).toBe(1);
    expect(await row(page, 5).innerText()).toMatch(/Approximate.*reasoning: kept/s);
  });

  it('gives a diff a tile of its own, and weighs a format', async () => {
    const page = await openWindow((await serveApp()).url);
    await keepSlider(page).press('ArrowLeft');
    await button(page, 'Options').click();
    await page.getByRole('switch', { name: 'Send what changed' }).check();
    const sent = page.getByRole('option', { selected: true }).locator('.tile.sent');
    expect(await sent.evaluateAll((tiles) => tiles.map((tile) => tile.matches('.diff')))).toEqual([
      true,
      false,
    ]);

    const asPng = await page.getByText('The latest would weigh').innerText();
    await page.getByRole('radio', { name: 'JPEG' }).check();
    await expect.poll(() => page.getByText('The latest would weigh').innerText()).not.toBe(asPng);
  });

  it('shows no cost until a price is entered', async () => {
    const { page, home } = await openWritten(2, 'claude-unpriced');
    expect(await page.getByRole('region', { name: 'Context' }).innerText()).not.toContain('$');
    await button(page, 'Enter the price').first().click();
    await page.getByLabel('Input', { exact: true }).fill('10');
    await page.getByLabel('Cache read').fill('1');
    await page.getByLabel('Output', { exact: true }).fill('50');
    await button(page, 'Save').click();

    await row(page, 2).getByText('$0.0100').waitFor();
    await page.locator('.totals').getByText('$0.02').waitFor();
    const { models } = JSON.parse(await readFile(join(home, 'settings.json'), 'utf8'));
    expect(models).toEqual({ 'claude-unpriced': { price: { input: 10, cacheRead: 1, output: 50 } } });
  });

  it('corrects a known model’s price from Settings', async () => {
    const { page, home } = await openWritten(2, 'claude-sonnet-4-5');
    await page.keyboard.press(',');
    await button(page, 'Correct a price…').click();
    const dialog = page.getByRole('dialog', { name: 'Prices' });
    await dialog.getByLabel('Price of').selectOption('claude-sonnet-4-5');
    await dialog.getByLabel('Input', { exact: true }).fill('10');
    await dialog.getByLabel('Cache read').fill('1');
    await dialog.getByLabel('Output', { exact: true }).fill('50');
    await dialog.getByRole('button', { name: 'Save' }).click();
    await dialog.waitFor({ state: 'detached' });
    // Saving the rest of the settings must not bring the old price back.
    await button(page, 'Save').click();
    await page.getByRole('dialog', { name: 'Settings' }).waitFor({ state: 'detached' });

    await page.locator('.totals').getByText('$0.02').waitFor();
    const { models } = JSON.parse(await readFile(join(home, 'settings.json'), 'utf8'));
    expect(models['claude-sonnet-4-5'].price).toMatchObject({ input: 10, cacheRead: 1, output: 50 });
  });

  it('opens a tile large by mouse or keys, steps, zooms and compares', async () => {
    const { page } = await openWritten(4);
    await row(page, 4).locator('[data-image="2"]').click();
    await page.getByRole('radio', { name: 'What changed' }).check();
    expect(await page.locator('.viewer-veil img').first().getAttribute('alt')).toContain('Number 1');
    await button(page, 'Close').click();
    await page.locator('.viewer').waitFor({ state: 'detached' });

    await page.getByRole('listbox').press('Enter');
    await page.getByRole('dialog', { name: 'Image 3 of 3' }).waitFor();
    await page.keyboard.press('ArrowLeft');
    const picture = page.getByRole('dialog', { name: 'Image 2 of 3' }).locator('.viewer-picture');
    const fitted = await picture.boundingBox();
    await page.keyboard.press('+');
    expect((await picture.boundingBox()).width).toBeCloseTo(2 * fitted.width, -2);
    await page.keyboard.press('Escape');
    expect(await page.locator(':focus').getAttribute('role')).toBe('listbox');
  });

  it('walks the tabs by keys and remembers the open one', async () => {
    const { page } = await openWritten(2);
    await page.getByRole('tab', { name: 'Cost by N' }).press('ArrowRight');
    await page.reload();
    await page.getByRole('tabpanel', { name: 'Map' }).waitFor();
    await button(page, 'Enlarge').click();
    expect(await page.locator('.transcript').isVisible()).toBe(false);
    expect(await row(page, 2).isVisible()).toBe(true);
  });

  it('brings the rows of a long session to where the slider comes to rest', async () => {
    const { page } = await openWritten(320);
    await dragOver(page, '10', '0', '5', '2');
    await expect.poll(() => sentIn(row(page, 320))).toHaveLength(2);
    await page.mouse.up();
    await page.getByRole('radio', { name: 'As sent' }).check();
    expect(await sentIn(row(page, 320))).toHaveLength(3);
  });
});
