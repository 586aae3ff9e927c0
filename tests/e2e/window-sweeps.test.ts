import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { button, openWindow, row } from '../support/browser';
import { requires } from '../support/requires';
import { writeTurns } from './written-session';
import { writeSweep } from './written-sweep';

const describeChromium = await requires('chromium');

describeChromium('the Sweeps page', () => {
  it('says how to start, shows a sweep as it arrives, names a damaged one, and opens a run', async () => {
    const { url, home } = await serveApp({ prepare: (folder) => writeTurns(folder, 4) });
    const page = await openWindow(url);
    await button(page, 'Sweeps').click();
    await page.getByText('No sweeps yet').waitFor();

    await writeSweep(home);
    await mkdir(join(home, 'sweeps', 'torn'));
    await writeFile(join(home, 'sweeps', 'torn', 'sweep.json'), '{"format":');
    await page.getByText('The smallest N that still works is 3.').waitFor();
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
