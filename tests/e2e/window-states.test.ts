import { appendFile, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { tryLock } from '../../electron/store/lock';
import { serveApp } from '../support/app';
import { button, openWindow, row } from '../support/browser';
import { requires } from '../support/requires';
import { writeTurns } from './written-session';

const describeChromium = await requires('chromium');

const folderIn = (home) => join(home, 'sessions', 'written');
const logIn = (home) => join(folderIn(home), 'events.jsonl');
const append = (home, ...events) =>
  appendFile(logIn(home), events.map((event) => `${JSON.stringify({ ...event, at: 1000 })}\n`).join(''));

/** A session that this process holds, as a run on the command line would. */
async function writeRunning(home) {
  await writeTurns(home, 2);
  const lock = await tryLock(folderIn(home));
  onTestFinished(() => lock?.release().catch(() => {}));
  await append(home, { type: 'run_started' });
}

describeChromium('the window, when something is missing or broken', () => {
  it('says why it cannot open, without the token and with damaged settings', async () => {
    const { url, home } = await serveApp();
    const page = await openWindow(new URL(url).origin);
    await page.getByRole('alert').getByText('open the full address').waitFor();

    await writeFile(join(home, 'settings.json'), '{');
    await page.goto(url);
    await page.getByRole('alert').getByText('settings.json').waitFor();
    await rm(join(home, 'settings.json'));
    await button(page, 'Try again').click();
    await page.getByRole('listbox').waitFor();
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  it('has words for no turns, for a log that it cannot read and for a session that is gone', async () => {
    const prepare = async (home) => {
      await mkdir(folderIn(home), { recursive: true });
      await writeTurns(home, 0);
      await mkdir(join(home, 'sessions', 'torn'));
      await writeFile(join(home, 'sessions', 'torn', 'events.jsonl'), 'not a log\n');
    };
    const { url, home } = await serveApp({ prepare });
    const page = await openWindow(url);
    await page.getByText('No turns yet').waitFor();
    await button(page, '1 log cannot be read').click();
    expect(await page.getByRole('dialog').innerText()).toContain('torn');
    await button(page, 'Close').click();

    await rm(folderIn(home), { recursive: true });
    await button(page, 'Open another').click();
    await page.getByText('Scripted model · simulated usage').waitFor();
  });

  it('keeps the other panes when one throws, and draws it again on request', async () => {
    const page = await openWindow((await serveApp({ prepare: (home) => writeTurns(home, 3) })).url);
    await row(page, 3).waitFor();
    await page.evaluate(() => {
      HTMLCanvasElement.prototype.getContext = () => {
        throw new Error('Out of memory.');
      };
    });
    await page.getByRole('tab', { name: 'Map' }).click();
    await page.getByRole('alert').getByText('Out of memory.').waitFor();
    expect(await row(page, 3).isVisible()).toBe(true);

    await page.evaluate(() => {
      HTMLCanvasElement.prototype.getContext = () => null;
    });
    await button(page, 'Try again').click();
    await page.getByRole('slider', { name: 'Turn on the map' }).waitFor();
  });

  it('no longer calls a session running once the link is lost', async () => {
    const { url } = await serveApp({ prepare: writeRunning });
    const page = await openWindow('about:blank');
    const links = [];
    await page.routeWebSocket(/./, (link) =>
      links.push(link) === 1 ? link.connectToServer() : link.close(),
    );
    await page.goto(url);
    const list = page.getByRole('navigation', { name: 'Sessions' });
    await list.getByText('Running').waitFor();
    await links[0].close();
    await list.getByRole('heading', { name: 'Out of reach' }).waitFor();
    expect(await list.innerText()).not.toMatch(/running|turn 2/i);
  });

  it('tells images from before a summary from elided ones', async () => {
    const prepare = async (home) => {
      await writeTurns(home, 30);
      const request = JSON.parse((await readFile(logIn(home), 'utf8')).split('\n')[3]);
      await append(home, { type: 'summarised', text: 'So far, so good.' }, request);
    };
    const page = await openWindow((await serveApp({ prepare })).url);
    expect(await row(page, 31).locator('.fold').innerText()).toMatch(/^\+\d+ summarised$/);
    await row(page, 31).locator('[data-image="29"]').hover();
    await page.locator('.magnified').getByText('before a summary').waitFor();
    expect(await row(page, 30).locator('.summarised').count()).toBe(0);
  });
});

describeChromium('notices in a browser', () => {
  it('notifies and marks the title, but only while the page is not in front', async () => {
    const { url, home } = await serveApp({ prepare: writeRunning });
    const page = await openWindow(url);
    await button(page, 'Pause').waitFor();
    // A headless browser is always in front, and has nowhere to show a notification.
    await page.evaluate(() => {
      globalThis.shown = [];
      globalThis.Notification = class extends EventTarget {
        static permission = 'granted';
        constructor(title) {
          super();
          globalThis.shown.push(title);
        }
      };
    });
    await append(home, { type: 'approval_asked', call: 'call-2' });
    await page.getByRole('status').getByText('Needs approval').waitFor();
    expect(await page.title()).toBe('Afterimage');

    await page.evaluate(() => {
      document.hasFocus = () => false;
    });
    await append(home, { type: 'run_ended', outcome: 'finished' });
    await expect.poll(() => page.title(), { timeout: 10_000 }).toBe('● Run finished · Afterimage');
    expect(await page.evaluate(() => globalThis.shown)).toEqual(['Run finished']);
    await page.evaluate(() => dispatchEvent(new Event('focus')));
    expect(await page.title()).toBe('Afterimage');
  });
});
