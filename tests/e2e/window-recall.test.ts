import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { openWindow, row } from '../support/browser';
import { call, computer } from '../support/fake-api';
import { requires } from '../support/requires';
import { startInMemory } from '../support/service';

const describeChromium = await requires('chromium');

describeChromium('a session with recall', () => {
  it('shows each recall in the rows, the map and the transcript, and never as the screen', async () => {
    const clicks = [1, 2, 3, 4].map((x) => ({ calls: [computer('left_click', { coordinate: [x, 5] })] }));
    const script = [...clicks, { calls: [call('recall_image', { image: 1 })] }];
    const { session, home } = await startInMemory(script, { recall: true });
    await session.ending;
    await session.close();
    const { url } = await serveApp({
      prepare: (copy) => cp(home.sessions, join(copy, 'sessions'), { recursive: true }),
    });
    const page = await openWindow(url);

    await row(page, 6).getByText('Recalled 1').waitFor();
    expect(await row(page, 6).locator('.tile.sent .tile-kind').innerText()).toBe('↺ 1');
    await page.getByRole('img', { name: 'Image 1, recalled' }).waitFor();
    await row(page, 6).locator('.row-turn').click();
    await page.getByText(/^Turn 6, .* · image 4$/).waitFor();

    await page.getByRole('tab', { name: 'Map' }).click();
    const map = page.getByRole('slider', { name: 'Turn on the map' });
    expect(await map.getAttribute('aria-valuetext')).toContain('image 1 recalled');
    await page.getByRole('list', { name: 'Legend' }).getByText('Recall').waitFor();

    await page.getByRole('button', { name: 'Present', exact: true }).click();
    await expect.poll(() => page.locator('.marker-recall').count()).toBeGreaterThan(0);
    const ring = page.locator('.marker-recall').first();
    expect(await ring.evaluate((marker) => getComputedStyle(marker).borderStyle)).toBe('solid');
    await page.getByRole('button', { name: 'Leave' }).click();
  });
});
