import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { serveApp } from '../support/app';
import { button, dragOver, openWindow, row } from '../support/browser';
import { startCli } from '../support/cli';
import { BUILD_TIMEOUT_MS, ensureImage } from '../support/docker';
import { bash } from '../support/fake-api';
import { useFakeApi } from '../support/journal';
import { requires } from '../support/requires';
import { until } from '../support/service';
import { writeTurns } from './written-session';
import { writeSweep } from './written-sweep';

const describeChromium = await requires('chromium');
const describeBoth = await requires('chromium', 'docker');

describeChromium('the Sweeps page', () => {
  it('says how to start, shows a sweep as it arrives, names a damaged one, and opens a run', async () => {
    const { url, home } = await serveApp({ prepare: (folder) => writeTurns(folder, 4) });
    const page = await openWindow(url);
    await button(page, 'Sweeps').click();
    await page.getByText('No sweeps yet').waitFor();

    await writeSweep(home);
    await mkdir(join(home, 'sweeps', 'torn'));
    await writeFile(join(home, 'sweeps', 'torn', 'sweep.json'), '{"format":');
    await page.getByText('Of those tried, the smallest N that still works is 3.').waitFor();
    await page
      .getByRole('alert')
      .getByText(/torn.*is damaged/)
      .waitFor();
    const rates = page.getByRole('table', { name: 'Results by N' }).locator('td:nth-child(2)');
    expect(await rates.allInnerTexts()).toEqual(['0%', '100%', '100%']);

    await page.reload();
    await page.getByText('3 of 3 runs').click();
    await page.getByText('The note is empty.').waitFor();
    await button(page, 'note').click();
    await row(page, 4).waitFor();
  });
});

describeBoth('a run of a sweep', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('is started after an estimate, stopped and resumed in the window', async () => {
    const { url, api } = await serveApp({
      docker: true,
      key: true,
      script: [{ text: 'Done.' }, { hang: true }],
    });
    const page = await openWindow(url);
    await button(page, 'Sweeps').click();
    await button(page, 'New sweep…').click();
    await page.getByLabel('Example').selectOption('fix-typo.yaml');
    await page.getByText(/^3 runs .* Estimated cost: about/).waitFor();
    const source = 'instructions: Go\r\ncopy: data/notes.txt\r\ncheck: grep -q Milk notes.txt\r\n';
    const buffer = Buffer.from(`\ufeff${source}`, 'utf16le');
    await page
      .locator('dialog input[accept]')
      .setInputFiles({ name: 'go.yaml', mimeType: 'text/yaml', buffer });
    await page.getByText('The tasks need data/notes.txt.').waitFor();
    expect(await button(page, 'Start sweep').isDisabled()).toBe(true);
    await page
      .locator('dialog input[multiple]')
      .setInputFiles({ name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('Milk') });
    await page.getByLabel('Values of N').fill('1, 4');
    await page.getByText('Vary more than N').click();
    await page.getByLabel('At least M').fill('2');
    await page.getByRole('switch', { name: 'Try recall' }).click();
    await page.getByRole('radio', { name: 'Only these hosts' }).check();
    await page.getByLabel('Allowed hosts').fill('https://Docs.test/');
    await page.getByText('At least 2 is left out at N = 1').waitFor();
    await button(page, 'Start sweep').click();

    await until(() => api.received.length === 2);
    const card = page.getByRole('region', { name: 'go.yaml' });
    await card.getByText('1 of 2 done').waitFor();
    await button(page, 'Stop').click();
    await button(page, 'Resume…').click();
    await button(page, 'Resume').click();
    await card.getByText('N = 4 (at least 2, recall) passed every run too.').waitFor();
    expect(api.received).toHaveLength(3);
    await page.getByRole('navigation').getByRole('button').first().click();
    await page.getByText('only docs.test').waitFor();
  });

  it('asks before a new N voids it, and shows the check that it failed', async () => {
    let isVoid = false;
    const api = await useFakeApi({
      script: () => (isVoid ? { text: 'Done.' } : { calls: [bash('sleep 2')] }),
    });
    const { url, home } = await serveApp({});
    const file = join(home, 'task.yaml');
    await writeFile(file, 'instructions: Wait\ncheck: echo The note is empty; sleep 2; false');
    const { child, done } = startCli(home, ['run', '--tasks', file, '--network', 'off', '--json']);
    onTestFinished(() => void child.kill('SIGINT'));
    await until(() => api.received.length > 0);

    const page = await openWindow(url);
    await page.getByText('A sweep is testing N = 3.').waitFor();
    await dragOver(page, '1');
    await page.mouse.up();
    await page.getByText('Still N = 3. A change voids this run').waitFor();
    await button(page, 'Apply…').click();
    await button(page, 'Apply and void').click();
    await page.getByText('The next request uses N = 1.').waitFor();
    isVoid = true;
    await page.getByRole('status').getByText('Not yet checked').waitFor();
    expect(await page.getByText(/^Finished/).count()).toBe(0);

    const { json } = await done;
    expect(json.runs).toMatchObject([
      { result: 'error', void: true, reason: 'N was changed from 3 to 1 during the run.' },
    ]);
    expect(json.caveats).toEqual(['N = 3 was not tested: 1 void run.']);
    await page.getByRole('status').getByText('Failed its check').waitFor();
    const transcript = page.getByRole('region', { name: 'Transcript' });
    await transcript.getByText('$ echo The note is empty; sleep 2; false').waitFor();
    await transcript.getByText('This run is void in its sweep.').waitFor();
    expect(await page.getByText(/^Finished/).count()).toBe(0);
  });
});
