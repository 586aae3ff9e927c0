import { beforeAll, expect, it } from 'vitest';
import { findHome } from '../../electron/store/home';
import { serveApp } from '../support/app';
import { button, dragOver, openWindow, row, sentIn } from '../support/browser';
import { BUILD_TIMEOUT_MS, ensureImage, execIn } from '../support/docker';
import { bash } from '../support/fake-api';
import { requires } from '../support/requires';
import { createService, lastBlocks } from '../support/service';
import { tempFolder } from '../support/temp';
import { containerIn, logIn, status } from './live-session';

const describeLive = await requires('chromium', 'docker');

describeLive('a desktop with no task', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('opens with no key, takes calls by hand, and then a key and a task', async () => {
    const { url, api, home } = await serveApp({
      script: [{ calls: [bash('cat /tmp/typed')] }],
      docker: true,
    });
    const page = await openWindow(url);
    const input = page.getByLabel('Input, as JSON');
    const run = async (turn: number) => {
      await button(page, 'Run').click();
      await row(page, turn).waitFor();
    };
    await button(page, 'Set up').click();
    await button(page, 'Open a desktop').click();
    await page.getByRole('radio', { name: 'Off', exact: true }).check();
    await button(page, 'Open desktop').click();
    await page.getByText('You have the mouse and keyboard').waitFor();

    await input.fill('{action: screenshot}');
    await button(page, 'Run').click();
    await page.getByRole('alert').getByText('The input is not JSON').waitFor();
    await page.getByLabel('Tool', { exact: true }).selectOption('bash');
    const command = "xterm -e sh -c 'cat > /tmp/typed' & until [ -e /tmp/typed ]; do sleep 0.1; done";
    await input.fill(JSON.stringify({ command }));
    await run(1);
    await page.getByLabel('Tool', { exact: true }).selectOption('computer');
    await page.getByLabel('Example').selectOption('Take a screenshot');
    await run(2);
    await page.getByLabel('Example').selectOption('Zoom');
    await run(3);
    await expect.poll(() => sentIn(row(page, 'Next')), { timeout: 30_000 }).toHaveLength(2);
    await page.getByText('nothing is spent').waitFor();
    await dragOver(page, '1');
    await page.mouse.up();
    await expect.poll(() => sentIn(row(page, 'Next'))).toHaveLength(1);

    await page.getByRole('application', { name: 'The live desktop' }).click();
    await page.keyboard.type('secret\n');
    const container = await containerIn(home);
    await expect.poll(() => execIn(container, ['cat', '/tmp/typed']), { timeout: 30_000 }).toBe('secret\n');
    expect(api.received).toEqual([]);

    await page.getByText('Give a task', { exact: true }).click();
    await page.getByLabel('Message').fill('Read my note');
    await page.getByLabel('API key').fill(api.key);
    await button(page, 'Use key').click();
    await page.getByLabel('API key').waitFor({ state: 'detached' });
    await button(page, 'Send').click();
    await status(page, 'Finished').waitFor();
    await page.getByRole('heading', { name: 'Read my note' }).waitFor();
    await row(page, 'Next').locator('.tile').first().hover();
    await row(page, 'Next').getByTitle('Pin image 3', { exact: true }).click();
    await page.getByRole('list', { name: 'Pinned images' }).getByText('#3 ×').waitFor();
    expect(api.received[0].body.messages).toHaveLength(1);
    expect(JSON.stringify(lastBlocks(api))).toMatch('secret');
    const log = await logIn(home);
    expect(log).toContainEqual(expect.objectContaining({ type: 'supplied', kind: 'input' }));
    expect(JSON.stringify(log.filter(({ type }) => type !== 'result'))).not.toMatch('secret');
  });

  it('is set up once, and stays the person’s if a command fails', async () => {
    const { sessions } = await createService(findHome(tempFolder()));
    const from = { setup: ['echo ran >> /tmp/once; false'] };
    const session = await sessions.start({ task: null, settings: { network: false }, from });
    await session.ending;
    session.callByHand({ tool: 'bash', input: '{"command": "cat /tmp/once"}' });
    await session.ending;
    const { turns, transcript } = session.journal.conversation;
    expect(turns[0].steps[0].result.parts).toEqual([{ type: 'text', text: 'ran' }]);
    expect(transcript.prologue).toMatchObject([{ text: expect.stringMatching(/^Set-up command 1 exited/) }]);
    expect(session.gate.isTakenOver).toBe(true);
  });
});
