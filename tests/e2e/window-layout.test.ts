import { expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { button, keepSlider, openWindow, row } from '../support/browser';
import { requires } from '../support/requires';
import { writeTurns } from './written-session';

const describeChromium = await requires('chromium');

const widthOf = async (page, name) => (await page.getByRole('region', { name }).boundingBox()).width;
const backdrop = (page) => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);

describeChromium('the window’s panes and theme', () => {
  it('resizes by pointer and keys, remembers it at the next launch, and resets on a double click', async () => {
    const page = await openWindow((await serveApp()).url);
    const edge = page.getByRole('separator', { name: 'Width of the transcript' });
    await edge.hover();
    const usual = await widthOf(page, 'Transcript');
    await page.mouse.down();
    await page.mouse.move(1440 - 600, 200);
    await page.mouse.up();
    await edge.press('ArrowLeft');
    expect(await widthOf(page, 'Transcript')).toBe(616);
    expect(await edge.getAttribute('aria-valuenow')).toBe('616');

    await page.goto((await serveApp()).url);
    expect(await widthOf(page, 'Transcript')).toBe(616);
    await edge.dblclick();
    expect(await widthOf(page, 'Transcript')).toBe(usual);
  });

  it.each(['Home', 'End'])('keeps the slider and a whole row in sight with every edge at %s', async (key) => {
    const page = await openWindow((await serveApp({ prepare: (home) => writeTurns(home, 30) })).url);
    await row(page, 30).waitFor();
    const edges = await page.getByRole('separator').all();
    expect(edges).toHaveLength(4);
    for (const edge of edges) await edge.press(key);
    await page.setViewportSize({ width: 1100, height: 700 });

    const bottom = () => row(page, 30).evaluate((element) => element.getBoundingClientRect().bottom);
    await expect.poll(bottom).toBeLessThanOrEqual(701);
    expect((await page.getByRole('listbox').boundingBox()).height).toBeGreaterThan(38);
    expect((await page.getByRole('region', { name: 'Desktop' }).boundingBox()).height).toBeGreaterThan(150);
    expect(await keepSlider(page).isVisible()).toBe(true);
    expect(await row(page, 30).innerText()).toMatch(/\d\s+[\d.]+ kB\s+\$/);
  });

  it('follows the system until a theme is chosen, which then applies before the app has loaded', async () => {
    const page = await openWindow((await serveApp()).url);
    const light = await backdrop(page);
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await backdrop(page)).not.toBe(light);
    await button(page, 'Settings').click();
    await page.getByRole('radio', { name: 'Appearance' }).check();
    await page.getByRole('radio', { name: 'Light' }).check();
    expect(await backdrop(page)).toBe(light);

    await page.route('**/assets/index-*.js', (route) => route.abort());
    await page.goto((await serveApp()).url);
    expect(await page.locator('#root').innerHTML()).toBe('');
    expect(await backdrop(page)).toBe(light);
  });
});
