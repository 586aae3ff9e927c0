import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Page } from 'playwright';
import { SessionEvent } from '#shared/log/events';
import { serveApp } from '../support/app';
import { button, openWindow } from '../support/browser';
import type { Script, Step } from '../support/fake-api';

/** A reply that the fake API holds back until the test lets it go. */
export function held(step: Step) {
  let release = () => {};
  const reply = new Promise<Step>((resolve) => {
    release = () => resolve(step);
  });
  return { reply: () => reply, release };
}

export async function startSession(script: Script, settings = {}) {
  const prepare = (home) => writeFile(join(home, 'settings.json'), JSON.stringify(settings));
  const app = await serveApp({ script, docker: true, key: true, prepare });
  const page = await openWindow(app.url);
  await button(page, 'New session').click();
  await page.getByLabel('Task').fill('Write a note from the terminal');
  await page.getByRole('radio', { name: 'Off', exact: true }).check();
  await button(page, 'Start').click();
  await page.getByText('Live · view only').waitFor();
  return { ...app, page };
}

export async function askBeforeActions(page: Page) {
  await button(page, 'Manage session').click();
  await page.getByRole('switch', { name: 'Ask before each action' }).click();
  await page.getByRole('switch', { name: 'Ask before each action', checked: true }).waitFor();
  await page.keyboard.press('Escape');
}

export async function logIn(home: string) {
  const [session = ''] = await readdir(join(home, 'sessions'));
  const log = await readFile(join(home, 'sessions', session, 'events.jsonl'), 'utf8');
  return log
    .split('\n')
    .slice(0, -1)
    .map((line) => SessionEvent.parse(JSON.parse(line)));
}

export function status(page: Page, label: string) {
  return page.getByRole('status').getByText(label);
}

export async function containerIn(home: string) {
  return (await logIn(home)).findLast(({ type }) => type === 'desktop_opened').container;
}

/** As from a file manager, which alone can give a page a folder. */
export async function dropOn(target, path) {
  const browser = await target.page().context().newCDPSession(target.page());
  const { x, y } = await target.boundingBox();
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await browser.send('Input.dispatchDragEvent', { type, x: x + 5, y: y + 5, data });
}
