import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { button, dialogsGone, dragOver, keepSlider, openWindow, row, sentIn } from '../support/browser';
import { requires } from '../support/requires';
import { writeTurns } from './written-session';

const describeChromium = await requires('chromium');

async function openWritten(turns: number, words?: string) {
  const { url } = await serveApp({ prepare: (home) => writeTurns(home, turns, words) });
  const page = await openWindow(url);
  await row(page, turns).waitFor();
  return page;
}

describeChromium('the window, with no key and no Docker', () => {
  it('opens the sample, whose rows follow the slider while it is held', async () => {
    const { url, api } = await serveApp();
    const page = await openWindow(url);
    await page.getByText('Scripted model · simulated usage').waitFor();
    const last = page.getByRole('option', { selected: true });
    const asSent = await sentIn(last);
    expect(asSent).toHaveLength(3);

    await dragOver(page, '1');
    expect(await sentIn(last)).toEqual(asSent.slice(-1));
    expect(await page.getByRole('radio', { name: 'What if' }).isChecked()).toBe(true);
    await page.mouse.up();
    await keepSlider(page).press('End');
    await last.getByText(/^\+\d+ sent$/).waitFor();

    await page.getByRole('radio', { name: 'As sent' }).check();
    expect(await sentIn(last)).toEqual(asSent);
    expect(await page.getByRole('textbox', { name: 'Message' }).count()).toBe(0);
    expect(api.received).toEqual([]);
  });

  it('says what is missing, takes a key without showing it again, and keeps the sample a click away', async () => {
    const page = await openWindow((await serveApp()).url);
    await button(page, 'Set up').click();
    const docker = page.getByRole('region', { name: 'Docker' });
    const key = page.getByRole('region', { name: 'Anthropic API key' });
    expect(await docker.innerText()).toMatch(/Missing[\s\S]*no-docker\.sock/);
    expect(await key.innerText()).toContain('Missing');

    await key.getByLabel('API key').fill('sk-ant-typed');
    await button(page, 'Use key').click();
    await key.getByText('A key is held in memory only').waitFor();
    await expect.poll(() => page.content()).not.toContain('sk-ant-typed');

    await page.getByRole('button', { name: 'Open the sample' }).click();
    await keepSlider(page).waitFor();
  });

  it('saves settings and a pasted key, and refuses a screen size that is not one', async () => {
    const { url, home } = await serveApp();
    const page = await openWindow(url);
    await button(page, 'Set up').waitFor();
    await button(page, 'Settings').click();
    await page.getByRole('radio', { name: 'Sessions', exact: true }).check();
    await page.getByLabel('Turn limit').fill('many');
    await page.getByRole('radio', { name: 'Desktop', exact: true }).check();
    await button(page, 'Save').click();
    // The section with the bad field comes back.
    await page.getByLabel('Turn limit').fill('20');
    await page.getByRole('radio', { name: 'Desktop', exact: true }).check();
    await page.getByLabel('Screen size').fill('huge');
    await button(page, 'Save').click();
    expect(await page.getByRole('dialog').getByRole('alert').innerText()).toContain('1280x800');

    await page.getByLabel('Screen size').fill('1024x768');
    await page.getByRole('radio', { name: 'Model', exact: true }).check();
    await page.getByLabel('Effort').selectOption('low');
    await page.getByLabel('API key').fill('sk-ant-typed');
    await button(page, 'Save').click();
    await dialogsGone(page);
    const saved = JSON.parse(await readFile(join(home, 'settings.json'), 'utf8'));
    expect(saved).toMatchObject({ size: { width: 1024, height: 768 }, effort: 'low', maxTurns: 20 });
    await page.getByText('Afterimage needs Docker.').waitFor();
  });

  it('refuses a bad N, and at 0 warns and marks the images that were never seen', async () => {
    const page = await openWritten(5);
    const field = page.getByRole('textbox', { name: 'N', exact: true });
    for (const bad of ['-1', '2.5', 'many', '']) {
      await field.fill(bad);
      await field.press('Enter');
      expect(await field.getAttribute('aria-invalid')).toBe('true');
      expect(await sentIn(row(page, 5))).toHaveLength(3);
    }
    await field.fill('0');
    await field.press('Enter');
    expect(await row(page, 5).innerText()).toContain('No screenshot');
    expect(await row(page, 5).locator('.tile.unseen').count()).toBe(4);
  });

  it('counts the never-seen images inside a fold', async () => {
    const page = await openWritten(60);
    const fold = row(page, 60).locator('.fold');
    expect(await fold.innerText()).toMatch(/^\+\d+ elided$/);
    await keepSlider(page).press('Home');
    expect(await fold.innerText()).toMatch(/^\+(\d+) elided\s+\1 never seen$/);
  });

  it('keeps the newest turn in sight when the window shrinks', async () => {
    const page = await openWritten(60, 'Words that wrap anew in a narrower pane. '.repeat(4));
    await page.setViewportSize({ width: 1100, height: 700 });
    const bottom = () => row(page, 60).evaluate((element) => element.getBoundingClientRect().bottom);
    await expect.poll(bottom).toBeLessThanOrEqual(701);
    const transcript = page.locator('.transcript-scroller');
    const hidden = () =>
      transcript.evaluate((list) => list.scrollHeight - list.scrollTop - list.clientHeight);
    await expect.poll(hidden).toBeLessThan(2);
  });

  it('selects a turn everywhere, by mouse or by keys, and draws its click', async () => {
    const page = await openWritten(60);
    await button(page, 'Turn 59').click();
    expect(await row(page, 59).getAttribute('aria-selected')).toBe('true');

    await page.getByRole('listbox').press('Home');
    await page.getByRole('listbox').press('ArrowDown');
    await page.getByText('Turn 2, as the model saw it · image 1').waitFor();
    await page.getByText('Images, turn 2').waitFor();
    await page.locator('article[aria-current=true]').getByText('Turn 2', { exact: true }).waitFor();
    const mark = page.getByRole('region', { name: 'Desktop' }).locator('.mark');
    expect([await mark.getAttribute('x'), await mark.getAttribute('y')]).toEqual(['25%', '75%']);
  });

  it('keeps a message that could not be sent', async () => {
    const page = await openWritten(2);
    const message = page.getByRole('textbox', { name: 'Message' });
    await message.fill('Carry on');
    await message.press('Enter');
    await page.locator('form').getByRole('alert').waitFor();
    expect(await message.inputValue()).toBe('Carry on');
  });

  it('marks the tile of a deleted screenshot, and no other', async () => {
    const { url } = await serveApp({ prepare: async (home) => rm((await writeTurns(home, 4))[1] ?? '') });
    const page = await openWindow(url);
    await row(page, 4).locator('[data-image="2"]').getByText('missing').waitFor();
    expect(await row(page, 4).locator('img').count()).toBe(2);
    await row(page, 3).click();
    await page.getByRole('region', { name: 'Desktop' }).getByText('missing or unreadable').waitFor();
  });

  it('shows markup in a transcript as text, and loads nothing for it', async () => {
    const markup =
      '<img src="/planted.png" onerror="document.title=1"><script>document.title=1</script>' +
      '<a href="/planted">link</a> ![picture](/planted.png) <iframe src="/planted"></iframe>';
    const page = await openWritten(2, markup);
    const requested: string[] = [];
    page.on('request', (request) => requested.push(request.url()));
    await page.reload({ waitUntil: 'networkidle' });

    expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe(markup);
    const transcript = page.getByRole('region', { name: 'Transcript' });
    const copiesOf = (text: string) => transcript.getByText(text, { exact: true }).count();
    // The task, the error and the reason why the run ended.
    await expect.poll(() => copiesOf(markup)).toBe(3);
    // Each turn's thinking and text are Markdown, where an image is only named.
    expect(await copiesOf(markup.replace('![picture]', 'Image: picture '))).toBe(4);
    expect(await page.locator('#root').locator('script, iframe, a, [onerror]').count()).toBe(0);
    expect(await page.title()).toBe('Afterimage');
    expect(requested.filter((url) => url.includes('planted'))).toEqual([]);
  });
});
