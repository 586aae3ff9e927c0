import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import Anthropic from '@anthropic-ai/sdk';
import { expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { button, dragOver, keepSlider, openWindow, paste, row, sentIn } from '../support/browser';
import { requires } from '../support/requires';
import { tempFolder } from '../support/temp';
import { bodyAt, MODEL, picture, requestLog } from './other-agent';

const describeChromium = await requires('chromium');

async function openApp(options = {}) {
  const app = await serveApp(options);
  const page = await openWindow(app.url);
  await button(page, 'Open log…').waitFor();
  return { ...app, page };
}

function writeFiles(files) {
  const folder = tempFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Drags files from the disk as the system does, which is the only way that a page gets a folder. */
async function drop(page, ...files) {
  const browser = await page.context().newCDPSession(page);
  const drag = (type, x = 700) =>
    browser.send('Input.dispatchDragEvent', {
      type,
      x,
      y: 300,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  await drag('dragEnter');
  // The system repeats this while files are held, and the page may still be changing under them.
  const isInvited = () => drag('dragOver').then(() => page.getByText('Drop to open the log').isVisible());
  await expect.poll(isInvited).toBe(true);
  // Over another element, as when the hand is still moving.
  await drag('drop', 100);
}

describeChromium('another agent in the window, with no key and no Docker', () => {
  it('imports a dropped request log, lists its broken line, and states the finding', async () => {
    const { page, home, api } = await openApp();
    const marked = (line) => JSON.stringify({ ...JSON.parse(line), cache_control: { type: 'ephemeral' } });
    const lines = (await requestLog(6, 2)).map(marked);
    await drop(
      page,
      join(writeFiles({ 'dump.txt': lines.toSpliced(3, 0, '{"model":').join('\n') }), 'dump.txt'),
    );
    expect(await page.getByRole('list', { name: 'Not imported' }).innerText()).toMatch(/line 4/i);
    await button(page, 'Done').click();

    expect(await page.getByRole('region', { name: 'Finding' }).innerText()).toContain(
      'keeps the last 2 images',
    );
    expect(await page.locator('.header').innerText()).toMatch(/Imported\s+dump\.txt/);
    expect(await page.locator('.session-page').innerText()).not.toContain('$0.00 ');
    expect(await page.getByRole('textbox', { name: 'Message' }).count()).toBe(0);
    expect(await keepSlider(page).getAttribute('aria-valuenow')).toBe('2');
    const asSent = await sentIn(row(page, 6));
    expect(asSent).toHaveLength(2);
    await dragOver(page, '1');
    await page.mouse.up();
    expect(await sentIn(row(page, 6))).toEqual(asSent.slice(-1));

    await button(page, 'Cache break at turn 4').click();
    expect(await row(page, 4).getAttribute('aria-selected')).toBe('true');
    expect(readdirSync(join(home, 'staging'))).toEqual([]);
    expect(api.received).toEqual([]);
  });

  it('shows the body that the agent sent, without the text that it pruned', async () => {
    const { page } = await openApp();
    const lines = await requestLog(3, 3);
    const log = lines.with(2, lines[2].replace('Screen 2', 'Pruned')).join('\n');
    await drop(page, join(writeFiles({ 'dump.txt': log }), 'dump.txt'));
    await page.getByRole('tab', { name: 'Request' }).click();
    const body = page.getByRole('region', { name: 'Request body' });
    await body.getByText('first difference').waitFor();
    expect(await body.locator('[data-edit=added]').textContent()).toContain('Pruned');
    expect(await body.locator('[data-edit=removed]').textContent()).toContain('Screen 2');
  });

  it('takes files of one request each as one log, gzipped or in UTF-16, and a pasted curl command', async () => {
    const { page } = await openApp();
    const lines = await requestLog(3, 2);
    const files = {
      '1.json': lines[0],
      '2.json.gz': gzipSync(lines[1]),
      '3.json': Buffer.from(`\ufeff${lines[2]}`, 'utf16le'),
    };
    const folder = writeFiles(files);
    await drop(page, ...Object.keys(files).map((name) => join(folder, name)));
    expect(await sentIn(row(page, 3))).toHaveLength(2);

    await paste(
      page,
      `curl https://api.example.test/v1/messages \\\n  -d '${JSON.stringify(await bodyAt(4, 4))}'`,
    );
    expect(await sentIn(row(page, 4))).toHaveLength(4);
  });

  it('imports a dropped run folder with its images, and calls its turns inferred', async () => {
    const { page } = await openApp();
    const shot = (path) => ({
      role: 'user',
      content: [
        { type: 'text', text: 'Look' },
        { type: 'image', path },
      ],
    });
    const reply = { role: 'assistant', content: [{ type: 'text', text: 'Seen.' }] };
    const folder = writeFiles({
      'run/meta.json': JSON.stringify({ model: MODEL, task: 'Look' }),
      'run/transcript.jsonl': [shot('images/001.png'), reply, shot('images/002.png'), reply]
        .map((line) => JSON.stringify(line))
        .join('\n'),
      'run/images/001.png': await picture(1),
      'run/images/002.png': await picture(2),
    });
    await drop(page, join(folder, 'run'));
    await page.getByRole('radio', { name: 'Inferred' }).waitFor();
    expect(new Set(await sentIn(row(page, 2))).size).toBe(2);
    await page.getByRole('img', { name: 'An attached image' }).first().waitFor();
  });

  it('imports a paste, but not one into a field, and marks what the log lacks', async () => {
    const { page } = await openApp();
    const content = [
      { type: 'text', text: 'What is this?' },
      { type: 'image', source: { type: 'file', file_id: 'file_1' } },
      { type: 'hologram', depth: 3 },
    ];
    const body = JSON.stringify({ model: MODEL, max_tokens: 100, messages: [{ role: 'user', content }] });
    await page.getByRole('searchbox').focus();
    await paste(page, body);
    expect(await page.getByRole('searchbox').inputValue()).toBe(body);
    expect(await page.getByRole('dialog').count()).toBe(0);
    await page.getByRole('searchbox').clear();
    await page.getByRole('searchbox').blur();

    await paste(page, body);
    await page.getByText('Unknown block hologram').waitFor();
    expect(await page.getByRole('region', { name: 'Desktop' }).innerText()).toMatch(
      /uploaded file[\s\S]*size assumed/,
    );
    expect(await row(page, 1).innerText()).toContain('file id');
    await page.getByRole('tab', { name: 'Request' }).click();
    await page.getByRole('region', { name: 'Request body' }).getByText('What is this?').waitFor();
    await page.getByRole('tab', { name: 'Ask again' }).click();
    await page.getByRole('tabpanel').getByText('1', { exact: true }).click();
    await page.getByText('would send blank images').waitFor();
    expect(await button(page, 'Ask').isDisabled()).toBe(true);
  });

  it('says what was expected of an unknown file, and leaves nothing behind', async () => {
    const { page, home } = await openApp();
    await button(page, 'Open log…').click();
    const chooser = page.waitForEvent('filechooser');
    await button(page, 'Choose files…').click();
    await (await chooser).setFiles(join(writeFiles({ 'shopping.txt': 'milk, eggs' }), 'shopping.txt'));
    const problem = await page.getByRole('dialog').getByRole('alert').innerText();
    expect(problem).toMatch(/shopping\.txt[\s\S]*Anthropic/);
    expect(problem).not.toContain(home);
    expect(readdirSync(home)).not.toContain('sessions');
    expect(readdirSync(join(home, 'staging'))).toEqual([]);
  });

  it('records the SDK live, through a reload, until it is stopped', async () => {
    const { page, api } = await openApp({ script: () => ({ text: 'Seen.' }) });
    await button(page, 'Record…').click();
    expect(await page.getByLabel('Send requests on to').inputValue()).toBe(api.url);
    await button(page, 'Start recording').click();
    const [, baseURL] = (await page.getByText(/^ANTHROPIC_BASE_URL=/).innerText()).split('=');
    const client = new Anthropic({ baseURL, apiKey: api.key, maxRetries: 0 });
    const ask = async (turn) => client.messages.stream(await bodyAt(turn, 1)).finalText();

    expect(await ask(1)).toBe('Seen.');
    await page.locator('.header').getByText('Recording').waitFor();
    await page.reload();
    await ask(2);
    await ask(3);
    expect(await sentIn(row(page, 3))).toHaveLength(1);
    for (const absent of [
      row(page, 'Next'),
      button(page, 'Pause'),
      page.getByRole('textbox', { name: 'Message' }),
    ])
      expect(await absent.count()).toBe(0);

    await button(page, 'Manage session').click();
    await button(page, 'Delete…').click();
    await button(page, 'Delete').click();
    await page.getByText('still being recorded').waitFor();
    await button(page, 'Cancel').click();

    await button(page, 'Stop recording').click();
    await page.locator('.header').getByText('Recorded').waitFor();
    await expect(ask(4)).rejects.toThrow(Anthropic.APIConnectionError);
  });
});
