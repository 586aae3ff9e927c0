import { expect, it } from 'vitest';
import { freshRun, freshStep } from '../support/agents/fresh-prompts';
import { serveApp } from '../support/app';
import { button, openWindow, row, sentIn } from '../support/browser';
import { requires } from '../support/requires';

const describeChromium = await requires('chromium');

const TITLE_CALL = {
  model: 'claude-haiku-4-5',
  max_tokens: 50,
  system: 'Write a title for this conversation.',
  messages: [{ role: 'user', content: 'Find a hotel' }],
};

describeChromium('requests that are taken as one session', () => {
  it('are recorded and imported so, and a side call does not take the window', async () => {
    const { url, api } = await serveApp({ script: () => ({ text: 'Seen.' }) });
    const page = await openWindow(url);
    const choice = page.getByRole('switch', { name: 'Take all requests as one session' });
    const listed = page.getByRole('navigation', { name: 'Sessions' }).locator('.sidebar-task');
    await button(page, 'Record…').click();
    await choice.click();
    await button(page, 'Start recording').click();
    const [, baseUrl] = (await page.getByText(/^ANTHROPIC_BASE_URL=/).innerText()).split('=');
    const headers = {
      'x-api-key': api.key,
      'anthropic-version': '2023-06-01',
      'content-type': 'application/json',
    };
    const send = async (body) =>
      (await fetch(`${baseUrl}/v1/messages`, { method: 'POST', headers, body: JSON.stringify(body) })).text();

    await send(TITLE_CALL);
    await listed.getByText('Side calls').waitFor();
    for (const { body } of [...freshRun('Find a hotel', 4), freshStep('Book it', 1)]) await send(body);
    await page.getByText('Seen.').first().waitFor();
    expect(await sentIn(row(page, 5))).toHaveLength(1);
    expect(await row(page, 5).innerText()).not.toMatch(/elided|summarised/);
    expect((await listed.allInnerTexts()).slice(0, 2)).toEqual(['Find a hotel', 'Side calls']);

    await button(page, 'Open log…').click();
    await choice.click();
    const lines = ['One', 'Two'].map((task) => JSON.stringify(freshStep(task, 1).body));
    await page.getByLabel('Paste a log').fill(lines.join('\n'));
    await button(page, 'Open').click();
    await page.locator('.header').getByText('One', { exact: true }).waitFor();
    expect(await sentIn(row(page, 2))).toHaveLength(1);
  });
});
