import { beforeAll, expect, it } from 'vitest';
import { findHome } from '../../electron/store/home';
import { serveApp } from '../support/app';
import { seriousViolations } from '../support/axe';
import { button, openWindow } from '../support/browser';
import { BUILD_TIMEOUT_MS, ensureImage } from '../support/docker';
import { bash, computer } from '../support/fake-api';
import { createJournal } from '../support/journal';
import { requires } from '../support/requires';
import { startSession, status } from './live-session';

const describeLive = await requires('docker', 'chromium');
const describeWindow = await requires('chromium');
const enter = (line) => ({ text: `Running ${line}`, calls: [computer('type', { text: `${line}\n` })] });
const RANDOM = 'cat /proc/sys/kernel/random/uuid';

async function writeFailedStart(home) {
  const journal = await createJournal({}, findHome(home));
  journal.append({ type: 'run_ended', outcome: 'failed', reason: 'The desktop did not start.' });
  await journal.close();
}

async function openDialog(page) {
  await button(page, 'Manage session').click();
  await button(page, 'Replay…').click();
  return page.getByRole('dialog');
}

describeWindow('the replay dialog', () => {
  it('says what would run, and that Docker is missing', async () => {
    const page = await openWindow((await serveApp()).url);
    const dialog = await openDialog(page);
    await dialog.getByText('A replay needs Docker.').waitFor();
    expect(await dialog.textContent()).toMatch(/desktop actions, 2 shell commands and 1 editor call/);
    expect(await dialog.getByRole('radio', { name: 'Off', exact: true }).isChecked()).toBe(true);
    expect(await seriousViolations(page)).toEqual([]);
  });

  it('refuses a session that failed before its first turn, whose transcript says so', async () => {
    const app = await serveApp({ prepare: writeFailedStart });
    const page = await openWindow(app.url);
    await page.getByRole('region', { name: 'Transcript' }).getByText('No turn was taken').waitFor();
    await page.setViewportSize({ width: 1100, height: 600 });
    expect(await seriousViolations(page)).toEqual([]);
    await (await openDialog(page)).getByText('there is nothing to replay').waitFor();
  });
});

describeLive('a replay in the window', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('shows each departure in the bar, in the transcript and side by side', async () => {
    const { page, api } = await startSession([
      {
        text: 'Opening a terminal',
        calls: [bash('seq 40'), computer('left_click', { coordinate: [74, 776] })],
      },
      enter(RANDOM),
      enter('clear'),
      enter(`ls; ${RANDOM}`),
      { text: 'Done' },
    ]);
    await status(page, 'Finished').waitFor();
    await button(page, 'Manage session').click();
    await button(page, 'Close desktop…').click();
    await button(page, 'Close desktop').click();
    const requests = api.received.length;
    const dialog = await openDialog(page);
    await dialog.getByRole('button', { name: 'Replay', exact: true }).click();

    const bar = page.getByRole('region', { name: 'Replay' });
    await bar.getByText('2 of 4 screenshots matched').waitFor({ timeout: 90_000 });
    await status(page, 'Finished').waitFor();
    expect(await bar.textContent()).toContain('First differs at turn 2.');
    expect(await page.getByLabel('Message').count()).toBe(0);
    expect(api.received).toHaveLength(requests);

    await bar.getByRole('button', { name: 'Next difference' }).click();
    await bar.getByText('Difference 1 of 2').waitFor();
    expect(await seriousViolations(page)).toEqual([]);

    await button(page, 'Compare the screens of turn 2').click();
    await dialog.getByRole('img', { name: 'Recorded screen', exact: true }).waitFor();
    await page.keyboard.press('ArrowRight');
    await dialog.getByText('Difference 2 of 2, in turn 4').waitFor();
    expect(await seriousViolations(page)).toEqual([]);
    await page.keyboard.press('Escape');
    await bar.getByText('Difference 2 of 2', { exact: true }).waitFor();

    await button(page, 'Present').click();
    const presentation = page.getByRole('region', { name: 'Presentation' });
    await presentation.getByText('Differs from the recording').waitFor();
    expect(await presentation.textContent()).toMatch(/No model is asked.*It would see.*As planned/s);
    await page.keyboard.press('ArrowLeft');
    await presentation.getByText('Differs from the recording').waitFor({ state: 'detached' });
  });
});
