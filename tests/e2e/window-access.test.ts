import { beforeAll, expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { seriousViolations } from '../support/axe';
import { button, keepSlider, openWindow, row } from '../support/browser';
import { BUILD_TIMEOUT_MS, ensureImage } from '../support/docker';
import { computer } from '../support/fake-api';
import { requires } from '../support/requires';
import { held, status } from './live-session';
import { requestLog } from './other-agent';
import { writeTurns } from './written-session';
import { writeSweep } from './written-sweep';

const describeChromium = await requires('chromium');
const describeLive = await requires('chromium', 'docker');

/** Checks what is on show in both themes. Failures are soft, so that one run lists them all. */
async function check(page, place) {
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    expect.soft(await seriousViolations(page), `${place}, ${colorScheme}`).toEqual([]);
    if (process.env.SHOTS)
      await page.screenshot({ path: `${process.env.SHOTS}/${place}-${colorScheme}.png` });
  }
}

async function checkDialog(page, opener) {
  await page.getByRole('button', { name: opener }).first().click();
  await page.getByRole('dialog').waitFor();
  const sections = await page.getByRole('radiogroup', { name: 'Section' }).getByRole('radio').all();
  for (const section of sections.length > 0 ? sections : [undefined]) {
    await section?.check();
    for (const summary of await page.getByRole('dialog').locator('summary:visible').all())
      await summary.click();
    await check(page, opener);
  }
  await page.keyboard.press('Escape');
}

async function open(options) {
  const page = await openWindow((await serveApp(options)).url);
  await page.setViewportSize({ width: 1100, height: 700 });
  await page.getByRole('listbox').waitFor();
  return page;
}

describeChromium('axe, in the light and the dark theme', { timeout: 300_000 }, () => {
  it('finds nothing serious in the sample, its tabs and its presentation', async () => {
    const page = await open();
    await page.getByText('Whole session').waitFor();
    for (const name of ['Cost by N', 'Map', 'Tokens', 'Request', 'Ask again']) {
      await page.getByRole('tab', { name }).click();
      await check(page, name);
    }
    await keepSlider(page).press('Home');
    await button(page, 'Options').click();
    await check(page, 'What if');
    await page.keyboard.press('Escape');
    await page.getByRole('listbox').press('Enter');
    await check(page, 'Image viewer');
    await page.keyboard.press('Escape');
    await checkDialog(page, 'Export…');
    await button(page, 'Manage session').click();
    await check(page, 'Session menu');
    await checkDialog(page, 'Replay…');
    await button(page, 'Present').click();
    await check(page, 'Present');
  });

  it('finds nothing serious on the other pages and dialogs, or in an imported log', async () => {
    const prepare = (home) => Promise.all([writeTurns(home, 4, 'Look', 'unpriced-model'), writeSweep(home)]);
    const page = await open({ prepare });
    await check(page, 'Failed session');
    for (const opener of ['Enter the price', 'Settings', 'Shortcuts', 'Open log…', 'Record…'])
      await checkDialog(page, opener);
    for (const opener of ['Rename…', 'Delete…']) {
      await button(page, 'Manage session').click();
      await checkDialog(page, opener);
    }
    await button(page, 'Sweeps').click();
    await page.getByText('3 of 3 runs').click();
    await check(page, 'Sweeps');
    for (const name of ['Monitor', 'Set up']) {
      await button(page, name).click();
      await check(page, name);
    }

    await page.keyboard.press('o');
    const buffer = Buffer.from((await requestLog(6, 2)).join('\n'));
    await page.locator('[type=file]').first().setInputFiles({ name: 'log.jsonl', mimeType: '', buffer });
    await row(page, 6).waitFor();
    await check(page, 'Import');
    await page.getByRole('button', { name: 'Details' }).click();
    await check(page, 'Finding');
  });
});

describeLive('axe and the keys, on a live session', { timeout: 300_000 }, () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('finds nothing serious from the task to the stop, and leaves a taken-over desktop its keys', async () => {
    const second = held({ calls: [computer('left_click', { coordinate: [320, 200] })] });
    const script = [{ calls: [computer('screenshot')] }, second.reply];
    const page = await open({ script, docker: true, key: true });
    await page.keyboard.press('n');
    await page.getByLabel('Task').fill('Write a note');
    await page.getByRole('radio', { name: 'Off', exact: true }).check();
    await page.getByRole('switch', { name: 'Ask before each action' }).check();
    await check(page, 'New session');
    await button(page, 'Start').click();
    await row(page, 2).waitFor({ timeout: 120_000 });
    await page.keyboard.press('u');
    await status(page, 'Paused').waitFor();
    await check(page, 'Paused');
    await page.keyboard.press('u');
    second.release();
    await button(page, 'Allow').waitFor();
    await check(page, 'Approval');
    await page.keyboard.press('m');
    await check(page, 'Monitor with a run');
    await page.getByRole('region', { name: 'Monitor' }).getByText('Write a note').click();
    await page.keyboard.press('Shift+X');
    await status(page, 'Stopped').waitFor();

    await button(page, 'Take over').click();
    await page.getByText('You have the mouse and keyboard').waitFor();
    await page.getByRole('application').click();
    await page.keyboard.type('m?');
    await check(page, 'Taken over');
    for (const opener of ['Clipboard', 'Save files']) await checkDialog(page, opener);
  });
});
