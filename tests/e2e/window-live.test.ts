import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Page } from 'playwright';
import { beforeAll, expect, it } from 'vitest';
import { SessionEvent } from '#shared/events';
import { serveApp } from '../support/app';
import { button, dragOver, openWindow, row, sentIn } from '../support/browser';
import { BUILD_TIMEOUT_MS, ensureImage, execIn } from '../support/docker';
import { bash, computer, imagesIn, type Script, type Step } from '../support/fake-api';
import { requires } from '../support/requires';

const describeLive = await requires('chromium', 'docker');

const screenshot = computer('screenshot');
const enter = (line: string): Step => ({ calls: [computer('type', { text: `${line}\n` }), screenshot] });
const until = (condition: string) => bash(`until ${condition}; do sleep 0.1; done`);

/** A reply that the fake API holds back until the test lets it go. */
function held(step: Step) {
  let release = () => {};
  const reply = new Promise<Step>((resolve) => {
    release = () => resolve(step);
  });
  return { reply: () => reply, release };
}

async function startSession(script: Script) {
  const app = await serveApp({ script, docker: true, key: true });
  const page = await openWindow(app.url);
  await button(page, 'New session').click();
  await page.getByLabel('Task').fill('Write a note from the terminal');
  await page.getByRole('switch', { name: 'Network' }).uncheck();
  await button(page, 'Start').click();
  await page.getByText('Live · view only').waitFor();
  return { ...app, page };
}

async function logIn(home: string) {
  const [session = ''] = await readdir(join(home, 'sessions'));
  const log = await readFile(join(home, 'sessions', session, 'events.jsonl'), 'utf8');
  return log
    .split('\n')
    .slice(0, -1)
    .map((line) => SessionEvent.parse(JSON.parse(line)));
}

function status(page: Page, label: string) {
  return page.getByRole('status').getByText(label);
}

describeLive('the window, with a real desktop', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('runs a task, and sends in each request exactly the images that its row shows', async () => {
    const midRun = held(enter('cat /tmp/note.txt'));
    const { page, api, home } = await startSession([
      { calls: [screenshot] },
      { calls: [computer('key', { text: 'ctrl+alt+t' }), until('pgrep -P "$(pgrep -x xterm)"'), screenshot] },
      enter('echo written from the window > /tmp/note.txt'),
      midRun.reply,
      enter('wc /tmp/note.txt'),
      { text: 'The note is written.' },
    ]);
    const canvas = page.getByRole('img', { name: 'The live desktop' }).locator('canvas');
    expect([await canvas.getAttribute('width'), await canvas.getAttribute('height')]).toEqual([
      '1280',
      '800',
    ]);

    await row(page, 4).waitFor();
    const earlier = (await logIn(home)).length;
    await dragOver(page, '5', '0', '1');
    expect(await sentIn(row(page, 'Next'))).toHaveLength(1);
    await page.mouse.up();
    await page.getByText('The next request uses N = 1').waitFor();
    midRun.release();
    await status(page, 'Finished').waitFor();

    const log = await logIn(home);
    expect(log.slice(earlier).filter(({ type }) => type === 'budget')).toMatchObject([
      { budget: { keep: 1 } },
    ]);
    const [container = ''] = log.flatMap((event) => (event.type === 'desktop_opened' ? event.container : []));
    expect(await execIn(container, ['cat', '/tmp/note.txt'])).toBe('written from the window\n');

    // Raising N brings images back, and the Next row names them before the request exists.
    await dragOver(page, '4');
    await page.mouse.up();
    const foretold = await sentIn(row(page, 'Next'));
    await page.getByRole('textbox', { name: 'Message' }).fill('Is that all?');
    await button(page, 'Send').click();
    await page.getByText('Done.', { exact: true }).waitFor();

    const bodies = api.received.map(({ body }) => imagesIn(body));
    expect(bodies.map((images) => images.length)).toEqual([0, 1, 2, 3, 1, 1, 4]);
    expect(bodies.at(-1)).toEqual(foretold);
    await page.getByRole('radio', { name: 'As sent' }).check();
    for (const [index, { raw = '' }] of api.received.entries()) {
      const shown = row(page, index + 1);
      expect(await sentIn(shown)).toEqual(bodies[index]);
      expect(await shown.getAttribute('aria-label')).toContain(`; ${Buffer.byteLength(raw)} bytes`);
    }
  });

  it('reattaches after a reload, explores without applying, stops, continues and closes', async () => {
    const { page, api } = await startSession([
      { calls: [screenshot, screenshot] },
      { text: 'Half a thought', hang: true },
      { text: 'Carried on.' },
    ]);
    await page.getByText('Half a thought').waitFor();

    await page.reload();
    await page.getByText('Half a thought').waitFor();
    await page.getByText('Live · view only').waitFor();
    expect(await sentIn(row(page, 2))).toHaveLength(2);

    await page.getByRole('switch', { name: 'Explore without applying' }).check();
    await page.getByRole('slider').press('Home');
    await page.getByText('Still N = 3').waitFor();

    await button(page, 'Stop').click();
    await status(page, 'Stopped').waitFor();
    await button(page, 'Continue').click();
    await page.getByText('Carried on.').waitFor();
    expect(api.received.map(({ body }) => imagesIn(body).length)).toEqual([0, 2, 2]);

    await button(page, 'Close desktop').click();
    await page.getByText('Turn 3, as the model saw it').waitFor();
    expect(await row(page, 'Next').count()).toBe(0);
  });
});
