import type { Locator, Page } from 'playwright';
import { expect, it } from 'vitest';
import { STORY } from '#shared/log/samples';
import { serveApp } from '../support/app';
import { button, openWindow, row } from '../support/browser';
import { requires } from '../support/requires';

const describeChromium = await requires('chromium');
const PATIENCE = { timeout: 10_000 };

async function openTab(name: string): Promise<Page> {
  const page = await openWindow((await serveApp()).url);
  await page.getByRole('tab', { name }).click();
  return page;
}

describeChromium('the run that forgets', () => {
  it('gives the chart the room, offers no fewer images, and keeps a flagged row in line', async () => {
    const page = await openWindow((await serveApp({ source: STORY.forgets })).url);
    const tab = page.getByRole('tabpanel');
    const verdict = tab.getByText('This run shows forgetting');
    await verdict.waitFor();
    expect(await tab.evaluate((panel) => panel.scrollHeight - panel.clientHeight)).toBe(0);
    expect((await tab.getByRole('img').boundingBox()).height).toBeGreaterThan(100);
    await verdict.click();
    await tab.getByText('What other agents would pay').waitFor();
    expect(await tab.getByRole('button').count()).toBe(0);

    const newest = async (turn: number) => (await row(page, turn).locator('.tile').last().boundingBox()).x;
    await row(page, STORY.turn).getByText('Back to image').waitFor();
    expect(await newest(STORY.turn)).toBeCloseTo(await newest(STORY.turn + 2), 0);
  });

  it('keeps its warnings and the selected turn in sight in a small window', async () => {
    const page = await openWindow((await serveApp({ source: STORY.forgets })).url);
    await page.setViewportSize({ width: 1100, height: 700 });
    const bottomOf = async (part: Locator) => {
      const { y, height } = await part.boundingBox();
      return Math.floor(y + height);
    };
    await page.getByText('but may still forget').waitFor();
    expect(await bottomOf(page.getByText('This run shows forgetting'))).toBeLessThanOrEqual(700);

    await button(page, 'Enlarge').click();
    await expect.poll(async () => (await row(page, STORY.turn - 6).boundingBox()).y).toBeLessThan(500);
    await button(page, 'Enlarge').click();
    await expect
      .poll(() => page.getByRole('listbox').evaluate((list) => list.clientHeight))
      .toBeLessThan(250);
    await expect.poll(() => bottomOf(row(page, STORY.turn))).toBeLessThanOrEqual(700);
  });
});

describeChromium('the sample', () => {
  it('has a cost for every N, which sets N and the cheapest batch size at a click', async () => {
    const page = await openTab('Cost by N');
    const tab = page.getByRole('tabpanel');
    const chart = tab.getByRole('img');
    await tab.getByText('Whole session, simulated').waitFor();
    await tab.getByText(/^This costs \$\d+\.\d\d less than All/).click();
    await tab.getByText(/N = 3 .*breaks even at turn \d+/).waitFor();
    await tab.getByText(/^The hump: repeated input is cheap/).waitFor();
    expect(await tab.getByRole('list', { name: 'Choosing N' }).innerText()).toMatch(
      /long runs.*forgets.*Batches/s,
    );
    expect(await tab.getByRole('term').allTextContents()).toEqual([
      'Never elide',
      'Elide 10 at a time',
      'Elide 40 at a time',
    ]);

    await chart.getByText('10', { exact: true }).hover();
    await tab.getByText(/^N = 10: \$/).waitFor();
    await chart.getByText('10', { exact: true }).click();
    const slider = page.getByRole('slider', { name: /most recent images/ });
    expect(await slider.getAttribute('aria-valuetext')).toBe('10');
    await tab.getByText(/would cost \$[\d.]+ less.*If it goes on like this, N = 10/).waitFor();

    const offer = tab.getByRole('button', { name: /^Send \d+ to 10/ });
    const promised = (await offer.innerText()).replace('Send ', '');
    await offer.click();
    await tab.getByText('No other batch size is cheaper.').waitFor();
    await expect.poll(() => tab.locator('figcaption strong').innerText(), PATIENCE).toBe(promised);
  });

  it('has a map that selects turns and follows the slider', async () => {
    const page = await openTab('Map');
    const map = page.getByRole('slider', { name: 'Turn on the map' });
    const picture = () => map.locator('canvas').evaluate((canvas) => canvas.toDataURL());
    const breaks = () => map.locator('.map-cache-miss').getAttribute('d');

    await map.click();
    const turn = Number(await map.getAttribute('aria-valuenow'));
    expect(turn / Number(await map.getAttribute('aria-valuemax'))).toBeCloseTo(0.5, 1);
    await map.press('ArrowRight');
    expect(await row(page, turn + 1).getAttribute('aria-selected')).toBe('true');
    expect(await map.getAttribute('aria-valuetext')).toMatch(
      new RegExp(`^Turn ${turn + 1} sent 3 of \\d+ images \\(#\\d+–\\d+\\)`),
    );
    expect(await breaks()).not.toBe('');

    const asSent = await picture();
    await page.getByRole('slider', { name: /most recent images/ }).press('Home');
    await page.getByRole('tabpanel').getByText('Turns, what if').waitFor();
    expect(await map.getAttribute('aria-valuetext')).toContain('would send 0 of');
    expect(await breaks()).toBe('');
    await expect.poll(picture, PATIENCE).not.toBe(asSent);
  });
});
