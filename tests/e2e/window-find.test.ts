import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { seriousViolations } from '../support/axe';
import { button, openWindow, row } from '../support/browser';
import { cli } from '../support/cli';
import { requires } from '../support/requires';
import { writeLettered } from '../support/sessions/lettered-session';
import { tempFolder } from '../support/temp';

const describeChromium = await requires('chromium');

const field = (page) => page.getByRole('searchbox', { name: 'Find in this session' });

it('finds a code in a screenshot from the command line', async () => {
  const home = tempFolder();
  await writeLettered(home);
  const { json, stderr } = await cli(home, ['find', 'lettered', 'x6p', '--json']);
  expect(json.matches).toMatchObject([
    { turn: 3, image: 2, lastSentTurn: 5, text: expect.stringContaining('X6P9FC') },
    { turn: 7, text: 'computer type X6P4FC "now"' },
  ]);
  expect(stderr).toContain('no match is not proof');

  const { stdout } = await cli(home, ['find', 'lettered', 'X6P9FC']);
  expect(stdout).toMatch(/^in image 2; sent in turns 3 to 5; elided since turn 6\n/);
  expect(await cli(home, ['find', 'lettered', 'X6P9FC', '--no-screenshots', '--json'])).toMatchObject({
    code: 0,
    json: { matches: [], unsearchedImages: 8 },
  });
  expect(await cli(home, ['find', 'lettered', ' '])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('TEXT is empty'),
  });
});

describeChromium('Find in the window', () => {
  it('finds the code, outlines it, and offers the N and the pin that would have kept it', async () => {
    const { url, home } = await serveApp({ prepare: writeLettered });
    const page = await openWindow(url);
    await page.setViewportSize({ width: 1100, height: 700 });
    await row(page, 8).waitFor();
    const rows = await page.getByRole('listbox').boundingBox();
    await page.keyboard.press('f');
    await field(page).waitFor();
    expect(existsSync(join(home, 'sessions/lettered/image-text'))).toBe(false);

    await page.keyboard.type('x6p');
    await page.getByRole('button', { name: /in an action; turn 7/ }).click();
    await page.getByText('in image 2; sent in turns 3 to 5; elided since turn 6').waitFor();
    await page.getByText('no match is not proof').waitFor();
    expect(await page.getByRole('listbox').boundingBox()).toEqual(rows);
    expect(await seriousViolations(page)).toEqual([]);

    await button(page, 'Open image 2').click();
    await page.getByRole('dialog').locator('.outline').waitFor();
    await page.getByRole('dialog').getByText('sent in turns 3 to 5; elided since turn 6').waitFor();
    await page.keyboard.press('Escape');

    const sent = () => row(page, 7).locator('.tile.sent').count();
    await button(page, 'N = 5 keeps it at turn 7').click();
    await expect.poll(sent).toBe(5);
    await page
      .getByRole('region', { name: 'Find' })
      .getByRole('button', { name: 'Pin', exact: true })
      .click();
    await button(page, 'N = 2 keeps it at turn 7').click();
    await expect.poll(sent).toBe(2);

    await field(page).press('Escape');
    await page.getByRole('region', { name: 'Desktop' }).waitFor();
  });

  it('stops reading, and reads on', async () => {
    const page = await openWindow((await serveApp()).url);
    await button(page, 'Find').click();
    await field(page).fill('harbour');
    await button(page, 'Stop reading').click();
    await page.getByText(/^Stopped after \d+ of \d+ pictures$/).waitFor();
    expect(await page.getByRole('list', { name: 'Hits' }).getByRole('listitem').count()).toBeGreaterThan(0);
    await button(page, 'Read on').click();
    await page.getByText(/^Read [1-9]\d* of/).waitFor();
  });

  it('lists the sessions whose transcript has the words', async () => {
    const page = await openWindow((await serveApp({ prepare: writeLettered })).url);
    const list = page.getByRole('navigation', { name: 'Sessions' });
    await page.getByRole('searchbox', { name: 'Search sessions' }).fill('X6P4FC refused');
    await expect.poll(() => list.locator('.sidebar-task').allInnerTexts()).toEqual(['Open the door']);
  });

  it('searches only words in an exported page, and says so', async () => {
    const home = tempFolder();
    await writeLettered(home);
    await cli(home, ['export', 'lettered', '--out', join(home, 'page.html')]);
    const page = await openWindow(pathToFileURL(join(home, 'page.html')).href);
    await button(page, 'Find').click();
    await field(page).fill('x6p');
    await page.getByText('An exported page searches words only').waitFor();
    expect(await page.getByRole('list', { name: 'Hits' }).getByRole('listitem').count()).toBe(1);
  });
});
