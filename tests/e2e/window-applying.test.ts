import { beforeAll, expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { activityReporter, button, keepSlider, openWindow, paste, row } from '../support/browser';
import { BUILD_TIMEOUT_MS, ensureImage } from '../support/docker';
import { computer } from '../support/fake-api';
import { requires } from '../support/requires';
import { logIn, startSession, status } from './live-session';

const describeLive = await requires('chromium', 'docker');

const keepField = (page) => page.getByRole('textbox', { name: 'N', exact: true });

async function enter(field, text) {
  await field.selectText();
  await field.pressSequentially(text);
  await field.press('Enter');
}

describeLive('what reaches a live session', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('keeps the task until it starts, and shows why it did not in a small window', async () => {
    const page = await openWindow((await serveApp({ docker: true, key: true })).url);
    await page.setViewportSize({ width: 1100, height: 700 });
    const task = page.getByLabel('Task');
    await button(page, 'New session').click();
    await task.fill('Draw a cat');
    await page.keyboard.press('Escape');
    await page.reload();
    await button(page, 'New session').click();
    expect(await task.inputValue()).toBe('Draw a cat');

    const options = page.getByRole('dialog').getByText('Options', { exact: true });
    const batch = page.getByLabel('Elide in batches of');
    await options.click();
    await batch.fill('12');
    await options.click();
    await button(page, 'Start').click();
    await page.getByText('Give a whole number from 1 to 3.').waitFor();
    await batch.press('Escape');
    expect(await batch.inputValue()).toBe('1');

    await page.getByText('Prompt, judge and limits').click();
    await task.fill(' ');
    await task.press('Enter');
    const problem = await page.getByText('The message is empty').boundingBox();
    expect(problem.y + problem.height).toBeLessThan((await button(page, 'Start').boundingBox()).y);
  });

  it('applies a pin from the next request, and the clearing of it, as one event each', async () => {
    const { page, home } = await startSession(Array(4).fill({ calls: [computer('screenshot')] }));
    await status(page, 'Finished').waitFor();
    const pins = async () =>
      (await logIn(home)).filter(({ type }) => type === 'budget').map(({ budget }) => budget.pins ?? []);
    const next = page.getByRole('option', { name: /^Next:/ });
    await next.locator('[data-image="1"]').hover();
    await next.getByTitle('Pin image 1').click();
    await page.getByText('The next request uses N = 3').waitFor();
    expect(await next.getAttribute('aria-label')).toMatch(/^Next: sends 1, 3–4 of 4 images; pinned: 1;/);
    await button(page, 'Clear pins').click();
    await expect.poll(pins).toEqual([[], [1], []]);
  });

  it('applies only what was shown and changed, from either of two windows', async () => {
    const { page, url, home } = await startSession([], { keep: 10, batch: 5, format: 'jpeg' });
    await status(page, 'Finished').waitFor();
    const budgets = async () =>
      (await logIn(home)).filter(({ type }) => type === 'budget').map(({ budget }) => budget);
    const second = await openWindow(url);
    await enter(keepField(second), '9');
    await page.getByText('The next request uses N = 9').waitFor();

    await button(page, 'Options').click();
    await enter(page.getByLabel('Quality'), '150');
    await page.getByRole('switch', { name: 'Send what changed' }).check();
    await second
      .locator('.options-in-use')
      .getByText(/change/)
      .waitFor();
    await enter(keepField(second), '3');
    await expect.poll(() => keepField(page).inputValue()).toBe('3');
    // M stays at 6 until N passes it.
    expect(await budgets()).toMatchObject([
      { keep: 10, batch: 5, diff: false, quality: 80 },
      { keep: 9, batch: 4, diff: false, quality: 80 },
      { keep: 9, batch: 4, diff: true, quality: 80 },
      { keep: 3, batch: 1, diff: true, quality: 80 },
    ]);

    // In one task, so that the log cannot answer in between.
    await second.evaluate(() => {
      for (const key of [']', '[']) dispatchEvent(new KeyboardEvent('keydown', { key }));
    });
    await expect.poll(async () => (await budgets()).slice(4).map(({ keep }) => keep)).toEqual([4, 3]);
    await second.getByText('The next request uses N = 3').waitFor();

    await page.getByRole('switch', { name: 'Explore without applying' }).check();
    await page.reload();
    await keepSlider(page).press('Home');
    await page.getByText('Still N = 3').waitFor();
    expect(await budgets()).toHaveLength(6);
    await button(page, 'New session').click();
    expect(await page.getByLabel('Task').inputValue()).toBe('');
  });

  it('says in Present what the session waits for', async () => {
    const { page, home } = await startSession([{ text: 'Half a thought', hang: true }]);
    const report = await activityReporter(page, (await logIn(home))[0].id);
    await page.getByText('Half a thought').waitFor();
    report({ kind: 'waiting', what: 'the API' });
    await page.getByText('Waiting for the API…').waitFor();
    expect(await page.getByText('Half a thought').count()).toBe(1);
    await button(page, 'Present').click();
    await page.getByRole('region', { name: 'Caption' }).getByText('Waiting for the API…').waitFor();
  });

  it('gives a taken-over desktop a file that is dropped anywhere, also while it is out of sight', async () => {
    const { page } = await startSession([]);
    await status(page, 'Finished').waitFor();
    await button(page, 'Take over').click();
    await page.getByText('You have the mouse and keyboard').waitFor();
    async function drop(place, name) {
      const dataTransfer = await page.evaluateHandle((fileName) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File(['text'], fileName));
        return transfer;
      }, name);
      await page.locator(place).dispatchEvent('drop', { dataTransfer });
      await page.getByText(`Downloads/${name}`).waitFor();
    }

    await drop('.sidebar', 'first.txt');
    await row(page, 1).click({ position: { x: 12, y: 12 } });
    await paste(page, 'a password');
    await drop('.stage', 'second.txt');
    expect(await page.getByRole('dialog').count()).toBe(0);
  });
});
