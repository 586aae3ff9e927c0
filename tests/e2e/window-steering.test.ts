import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { button, dialogsGone, openWindow } from '../support/browser';
import { startCli } from '../support/cli';
import { BUILD_TIMEOUT_MS, ensureImage } from '../support/docker';
import { bash, call, computer } from '../support/fake-api';
import { requires } from '../support/requires';
import { askBeforeActions, held, logIn, startSession, status } from './live-session';
import { writeTurns } from './written-session';

const describeWindow = await requires('chromium');
const describeLive = await requires('chromium', 'docker');
const look = { calls: [computer('screenshot')] };
const click = computer('left_click', { coordinate: [320, 200] });

describeWindow('managing sessions', () => {
  it('renames, finds, measures and deletes one', async () => {
    const { url, home } = await serveApp({ prepare: (folder) => writeTurns(folder, 2) });
    const page = await openWindow(url);
    const listed = page.getByRole('navigation').getByRole('button');
    await button(page, 'Manage session').click();
    await page.getByText(/kB on disk/).waitFor();
    await button(page, 'Rename…').click();
    await page.getByLabel('Name', { exact: true }).fill('Quarterly figures');
    await button(page, 'Rename').click();
    await page.getByRole('heading', { name: 'Quarterly figures' }).waitFor();

    await page.getByRole('searchbox').fill('FIGURES quart');
    await expect.poll(() => listed.allInnerTexts()).toEqual([expect.stringContaining('Quarterly figures')]);

    await button(page, 'Manage session').click();
    await button(page, 'Delete…').click();
    await page.keyboard.press('Enter');
    await dialogsGone(page);
    expect(await readdir(join(home, 'sessions'))).toEqual(['written']);

    await button(page, 'Manage session').click();
    await button(page, 'Delete…').click();
    await button(page, 'Delete').click();
    await page.getByText('No session matches.').waitFor();
    await page.getByText('Scripted model').waitFor();
    expect(await readdir(join(home, 'sessions'))).toEqual([]);
  });
});

describeLive('steering from the window', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('pauses, steps, and runs only the actions that are allowed', async () => {
    const first = held(look);
    const command = `echo ${'long '.repeat(20)}ending`;
    const { page, api, home } = await startSession([first.reply, { calls: [click, bash(command)] }]);
    await page.getByText('Waiting for the model…').waitFor();
    await button(page, 'Pause').click();
    await status(page, 'Paused').waitFor();
    first.release();
    await button(page, 'screenshot').waitFor();
    await button(page, 'Step').click();
    await page.locator('.chip.done').waitFor();
    await expect
      .poll(async () => (await logIn(home)).filter(({ type }) => type === 'paused'))
      .toHaveLength(2);
    expect(api.received).toHaveLength(1);

    await askBeforeActions(page);
    await button(page, 'Resume').click();
    await status(page, 'Needs approval').waitFor();
    expect(await page.locator('.overlay .mark').getAttribute('x')).toBe('25%');
    await button(page, 'Allow').click();
    await page.getByRole('region', { name: 'Approval' }).getByText(command).waitFor();
    await button(page, 'Decline').click();
    await status(page, 'Finished').waitFor();
    const results = (await logIn(home)).filter(({ type }) => type === 'result');
    expect(results.map(({ isError }) => isError)).toEqual([false, false, true]);
  });

  it('asks the judge again after an error', async () => {
    const ruling = { text: JSON.stringify({ verdict: 'pass', reason: 'The note is there.' }) };
    const { page } = await startSession([look, { text: 'Done' }, { text: 'Hm' }, ruling], {
      judge: 'A note',
    });
    await button(page, 'Judge again').click();
    await page.getByText('The note is there.').waitFor();
    await button(page, 'Judge again').waitFor({ state: 'detached' });
  });

  it('shows a child agent under its parent, and the verdict', async () => {
    const script = [
      { calls: [call('spawn_agent', { task: 'Count the windows', desktop: 'borrow' })] },
      { text: 'There are none.' },
      { text: 'Done.' },
      { text: JSON.stringify({ verdict: 'pass', reason: 'They were counted.' }) },
    ];
    const page = await openWindow((await serveApp({ script, docker: true, key: true })).url);
    await button(page, 'New session').click();
    await page.getByLabel('Task').fill('Delegate');
    await page.getByRole('radio', { name: 'Off', exact: true }).check();
    await page.getByText('Prompt, judge and limits').click();
    await page.getByLabel('Judge condition').fill('The windows are counted');
    await page.getByRole('switch', { name: 'Child agents' }).check();
    await button(page, 'Start').click();
    await page.getByText('They were counted.').waitFor();

    const family = page.getByRole('navigation').getByRole('listitem').filter({ hasText: 'Delegate' });
    await expect.poll(() => family.getByRole('button').first().innerText()).toMatch(/Pass.*in all/s);
    expect(await family.getByRole('listitem').innerText()).toMatch(/Count the windows.*\$/s);
    await button(page, 'Count the windows').click();
    await page.getByRole('heading', { name: 'Count the windows' }).waitFor();
    await page.getByText('Another agent', { exact: true }).waitFor();
  });

  it('leads from a parent to its child’s approval, which the keyboard answers', async () => {
    const script = [
      { calls: [call('spawn_agent', { task: 'Count the windows', desktop: 'borrow' })] },
      { calls: [bash('echo counted')] },
    ];
    const { page } = await startSession(script, { approve: true, agents: true });
    await button(page, 'Allow').click();

    const banner = page.getByRole('alert').filter({ hasText: 'approval in: Count the windows' });
    await banner.waitFor();
    const parent = await page
      .getByRole('navigation')
      .getByRole('button', { name: /Write a note/ })
      .innerText();
    expect(parent).toMatch(/Turn 1\n\$[\d.]+ · \$[\d.]+ in all/);
    await page.keyboard.press('a');
    await page.getByRole('region', { name: 'Approval' }).getByText('command: echo counted').waitFor();
    expect(await banner.count()).toBe(0);
    for (const key of ['a', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
    await page.locator('.chip.done').waitFor();
  });

  it('monitors a run from the command line, and approves its click on the latest screenshot', async () => {
    const second = held({ calls: [click] });
    const { url, home, api } = await serveApp({ script: [look, second.reply], docker: true });
    const page = await openWindow(url);
    await button(page, 'Monitor').click();
    await page.reload();
    await page.getByText('Nothing is running').waitFor();

    const env = { ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: api.key };
    const run = startCli(home, ['run', 'Tidy up', '--network', 'off'], env);
    const card = page.getByRole('region', { name: 'Monitor' }).getByRole('button', { name: /Tidy up/ });
    await expect.poll(() => card.innerText()).toMatch(/Running.*Turn 2.*\$/s);
    await expect.poll(() => card.getByRole('img').evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);

    await card.click();
    await askBeforeActions(page);
    second.release();
    await page.getByText('another process has the desktop').waitFor();
    expect(await page.locator('.stage .mark').getAttribute('x')).toBe('25%');
    await button(page, 'Allow').click();
    expect((await run.done).code).toBe(0);
  });
});
