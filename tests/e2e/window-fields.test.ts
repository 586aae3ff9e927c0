import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { expect, it, onTestFinished } from 'vitest';
import { serveApp } from '../support/app';
import {
  activityReporter,
  button,
  dialogsGone,
  keepSlider,
  openWindow,
  paste,
  row,
} from '../support/browser';
import { imagesIn } from '../support/fake-api';
import { requires } from '../support/requires';
import { bodyAt, requestLog } from './other-agent';
import { writeTurns } from './written-session';

const describeChromium = await requires('chromium');

async function openWritten(options = {}) {
  const app = await serveApp({ ...options, prepare: (home) => writeTurns(home, 14) });
  const page = await openWindow(app.url);
  await row(page, 14).waitFor();
  return { ...app, page };
}

async function type(field, text) {
  await field.selectText();
  await field.pressSequentially(text);
}

async function saved(page) {
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Save').click()]);
  return JSON.parse(await readFile(await download.path(), 'utf8'));
}

describeChromium('a control does what it shows', () => {
  it('keeps an unsent message, and a pasted log until it has opened', async () => {
    const { page } = await openWritten();
    const message = page.getByRole('textbox', { name: 'Message' });
    await message.fill('Half a\nthought');
    await page.reload();
    await button(page, 'Monitor').click();
    await page.locator('.sidebar').getByText('Look around').click();
    expect(await message.inputValue()).toBe('Half a\nthought');

    const log = (await requestLog(1, 1)).join('');
    const well = page.getByLabel('Paste a log');
    const failure = page.getByRole('dialog').getByRole('alert');
    await button(page, 'Open log…').click();
    await paste(page, 'milk '.repeat(30_000));
    await failure.waitFor();
    await page.getByText('150,000 characters').waitFor();
    await button(page, 'Discard it').click();
    await well.focus();
    await paste(page, 'milk, eggs');
    await expect.poll(() => well.inputValue()).toBe('milk, eggs');
    await page.keyboard.press('Escape');
    await dialogsGone(page);
    await button(page, 'Open log…').click();
    expect(await well.inputValue()).toBe('milk, eggs');

    await well.fill(log);
    await button(page, 'Open').click();
    await page.getByRole('region', { name: 'Finding' }).waitFor();
    await button(page, 'Open log…').click();
    expect(await well.inputValue()).toBe('');
  });

  it('saves and asks at the N that is typed, and takes no part of a bad number', async () => {
    const { page, api } = await openWritten({ key: true });
    const keep = page.getByRole('textbox', { name: 'N', exact: true });
    await page.getByRole('tab', { name: 'Request' }).click();
    await type(keep, '10');
    expect(imagesIn(await saved(page))).toHaveLength(10);

    await type(keep, '2,5');
    await keep.blur();
    expect([await keep.inputValue(), await keep.getAttribute('aria-invalid')]).toEqual(['2,5', 'true']);
    await keepSlider(page).press('ArrowLeft');
    expect([await keep.inputValue(), await keep.getAttribute('aria-invalid')]).toEqual(['9', 'false']);

    await page.getByRole('tab', { name: 'Ask again' }).click();
    const other = page.getByLabel('Another N');
    await button(page, 'N = 1').click();
    await type(other, '2,5');
    await other.press('Enter');
    expect([await other.inputValue(), await button(page, 'Ask').isDisabled()]).toEqual(['2,5', true]);
    await type(other, '5');
    await page.getByText(/for 2 requests/).waitFor();
    await button(page, 'Ask').click();
    await expect.poll(() => api.received.map(({ body }) => imagesIn(body).length).sort()).toEqual([1, 5]);

    await button(page, 'Record…').click();
    await type(page.getByRole('textbox', { name: 'Port' }), '80,80');
    await button(page, 'Start recording').click();
    await page.getByText('Give a whole number from 1 to 65535.').waitFor();
  });

  it('saves while a count hangs, and ends the count on Cancel', async () => {
    const silent = createServer();
    await once(silent.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void silent.close());
    const { page } = await openWritten({ key: true, baseUrl: `http://127.0.0.1:${silent.address().port}` });
    await page.getByRole('tab', { name: 'Request' }).click();
    const [[, response]] = await Promise.all([once(silent, 'request'), button(page, 'Count tokens').click()]);
    expect(imagesIn(await saved(page))).toHaveLength(3);

    await Promise.all([once(response, 'close'), button(page, 'Cancel').click()]);
    await button(page, 'Count tokens').waitFor();
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  it('steps between images whatever was clicked in the viewer', async () => {
    const { page } = await openWritten();
    await row(page, 14).locator('[data-image="12"]').click();
    const press = async (key, image) => {
      await page.keyboard.press(key);
      await page.getByRole('dialog', { name: `Image ${image} of 13` }).waitFor();
    };
    const changed = page.getByRole('radio', { name: 'What changed' });
    await page.locator('.viewer-picture').click();
    await page.locator('.viewer-frame').focus();
    await press('ArrowRight', 13);
    const panned = () => page.locator('.viewer-frame').evaluate((frame) => frame.scrollLeft);
    const before = await panned();
    await press('Shift+ArrowLeft', 13);
    expect(await panned()).toBeLessThan(before);

    await changed.click();
    await press('ArrowLeft', 12);
    expect(await changed.isChecked()).toBe(true);
    // The first image has nothing to compare with, so the clicked control goes.
    for (let image = 11; image >= 1; image--) await press('ArrowLeft', image);
    await press('ArrowRight', 2);
  });

  it('in Present, steps on Page Down from any control, and outlasts a first recorded request', async () => {
    const { page, api } = await openWritten();
    await button(page, 'Record…').click();
    await button(page, 'Start recording').click();
    const [, proxy] = (await page.getByText(/^ANTHROPIC_BASE_URL=/).innerText()).split('=');
    await button(page, 'Done').click();
    await button(page, 'Present').click();

    const scrubber = page.getByRole('slider', { name: 'Turn' });
    const slider = page.getByRole('slider', { name: /most recent/ });
    const controls = [
      scrubber,
      slider,
      page.getByRole('textbox', { name: 'N', exact: true }),
      page.getByRole('radio').first(),
    ];
    await scrubber.press('Home');
    for (const control of controls) await control.press('PageDown');
    expect(await scrubber.getAttribute('aria-valuenow')).toBe('5');
    expect(await slider.getAttribute('aria-valuenow')).toBe('3');

    const headers = {
      'x-api-key': api.key,
      'anthropic-version': '2023-06-01',
      'content-type': 'application/json',
    };
    await fetch(`${proxy}/v1/messages`, {
      method: 'POST',
      headers,
      body: JSON.stringify(await bodyAt(1, 1)),
    });
    await page.locator('.sidebar').getByText('Screen 1').waitFor({ state: 'attached' });
    await page.keyboard.press('PageDown');
    expect(await scrubber.getAttribute('aria-valuetext')).toBe('Turn 6 of 14');
  });

  it('says what is awaited in the transcript and on the stage', async () => {
    const { page } = await openWritten();
    const report = await activityReporter(page, 'written');
    const waiting = (name) =>
      page.getByRole('region', { name, exact: true }).getByText('Waiting for Docker…');

    report({ kind: 'starting' });
    report({ kind: 'waiting', what: 'Docker' });
    await waiting('Desktop').waitFor();
    await waiting('Transcript').waitFor();
    report(null);
    await waiting('Transcript').waitFor({ state: 'detached' });
  });
});
