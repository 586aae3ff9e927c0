import { cp, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { serveApp } from '../support/app';
import { seriousViolations } from '../support/axe';
import { button, keepSlider, openWindow, row } from '../support/browser';
import { cli } from '../support/cli';
import { computer } from '../support/fake-api';
import { converse } from '../support/journal';
import { requires } from '../support/requires';
import { writeTurns } from './written-session';

const describeChromium = await requires('chromium');
const click = (x) => ({ calls: [computer('left_click', { coordinate: [x, 50] })] });
const spill = (part) => part.evaluate((box) => box.scrollWidth - box.clientWidth);

/** Opens a tab on turn 5 of six that were sent at N = 2. */
async function openTab(name, options) {
  const recorded = await converse({ script: () => click(100) }, { keep: 2 });
  await recorded.exchange(6);
  const session = recorded.journal.header.id;
  const app = await serveApp({
    ...options,
    prepare: (home) =>
      cp(recorded.home.sessions, join(home, 'sessions'), {
        recursive: true,
        filter: (path) => !basename(path).includes('lock'),
      }),
  });
  const page = await openWindow(app.url);
  await row(page, 5).click({ position: { x: 12, y: 12 } });
  await page.getByRole('tab', { name }).click();
  return {
    ...app,
    page,
    sent: recorded.api.received.map(({ raw }) => raw),
    printed: async (keep) =>
      (await cli(app.home, ['request', session, '--turn', '5', '--keep', keep])).stdout,
    readLog: () => readFile(join(app.home, 'sessions', session, 'events.jsonl'), 'utf8'),
  };
}

describeChromium('the Request and Ask again tabs', () => {
  test('Request shows the first difference, and copies, saves and counts the exact body', async () => {
    const { page, sent, printed } = await openTab('Request', { key: true });
    await button(page, 'Differs from turn 4 at messages[4].content[0]').click();
    expect(await page.locator('[data-edit=removed]').textContent()).toContain('‹image 2,');
    expect(await page.locator('[data-edit=added]').getAttribute('data-highlight')).toBe('placeholder');
    await page.locator('.request-comparison').getByText('Images changed').waitFor();

    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await button(page, 'Copy').click();
    await button(page, 'Copied').waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(sent[4]);
    await button(page, 'Count tokens').click();
    await page.getByText(/^[\d,]+ counted$/).waitFor();

    await keepSlider(page).press('End');
    await button(page, 'Only grew since turn 4, by 2 blocks').waitFor();
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Save').click()]);
    expect(await readFile(await download.path(), 'utf8')).toBe(await printed('all'));
  });

  test('Request draws only what is in sight of 2,000 turns, and a log stays text', async () => {
    const { url } = await serveApp({ prepare: (home) => writeTurns(home, 2000, '<b>bold</b>') });
    const page = await openWindow(url);
    await page.getByRole('tab', { name: 'Request' }).click();
    const body = page.getByRole('region', { name: 'Request body' });
    await body.getByText('first difference').waitFor();
    expect(await body.locator('[data-index]').count()).toBeLessThan(20);
    expect(await body.textContent()).toContain('<b>bold</b>');
    await button(page, 'Count tokens').click();
    await page.getByRole('alert').getByText('There is no API key.').waitFor();
  });

  test('Ask again prices, sends what `request` prints, compares and cancels, and logs nothing', async () => {
    const script = ({ index, body }) =>
      index > 1 ? { hang: true } : click(JSON.stringify(body).match(/"base64"/g).length === 1 ? 240 : 100);
    const { page, api, printed, readLog } = await openTab('Ask again', { key: true, script });
    const answer = (keep) => page.getByRole('article', { name: `Answer at N = ${keep}` });
    const log = await readLog();

    await button(page, 'N = 1').click();
    await button(page, 'N = All').click();
    await page.getByText(/^Up to about \$[\d.]+ for 2 requests/).waitFor();
    expect(api.received).toEqual([]);

    await button(page, 'Ask').click();
    await answer(1).getByText('Different').waitFor();
    await answer('All').getByText('Same').waitFor();
    expect(await answer(1).locator('svg.mark').getAttribute('x')).toBe('75%');
    expect(await answer(1).innerText()).toMatch(/1 of 4 images \(#4\)\s+Default options/);
    await answer(1).getByRole('button', { name: 'Whole answer' }).click();
    await page
      .getByRole('dialog', { name: 'Turn 5, asked again at N = 1' })
      .getByText('"coordinate"')
      .waitFor();
    await page.keyboard.press('Escape');
    expect(api.received.map(({ raw }) => raw).sort()).toEqual(
      [await printed('1'), await printed('all')].sort(),
    );

    await page.getByLabel('Another N').fill('4');
    await page.keyboard.press('Enter');
    await button(page, 'Ask').click();
    await answer(4).getByText('Waiting for the model’s reply').waitFor();
    await button(page, 'Cancel').click();
    await answer(4).getByText('Cancelled').waitFor();
    expect(await readLog()).toBe(log);
  });

  test('Ask again edits a turn, counts its repeats, and fits the smallest window', async () => {
    const overloaded = { error: { status: 529, type: 'overloaded_error', message: 'Overloaded' } };
    const replies = [click(104), overloaded, click(240), click(100), click(240)];
    const script = ({ index }) => replies[index] ?? { hang: true };
    const { page, api } = await openTab('Ask again', { key: true, script });
    await page.setViewportSize({ width: 1100, height: 700 });
    const answer = (keep) => page.getByRole('article', { name: `Answer at N = ${keep}` });

    await button(page, 'Edit…').click();
    await page.getByLabel('Pinned images').fill('1');
    await page.getByLabel('Model', { exact: true }).selectOption('claude-haiku-4-5');
    await page.getByRole('textbox', { name: 'System prompt' }).fill('Read twice.');
    await page.getByText('Rewrite the last').click();
    expect(await page.getByRole('dialog').getByRole('textbox', { name: 'Message' }).inputValue()).toBe(
      'Look around',
    );
    await page.getByRole('dialog').getByRole('textbox', { name: 'Message' }).fill('Find the code');
    await button(page, 'Done').click();
    await page.getByLabel('Repeat').fill('4');
    await page.getByText(/^Up to about \$[\d.]+ for 4 requests/).waitFor();
    await button(page, 'Ask').click();
    await answer(2).getByText('2 of 3 answers acted as recorded; 1 failed.').waitFor();
    expect(await answer(2).innerText()).toMatch(/2 of 4 images \(#1, 4\)/);
    expect(new Set(api.received.map(({ raw }) => raw)).size).toBe(1);
    expect(api.received[0].raw).toMatch(/claude-haiku-4-5.*Read twice\..*Find the code/);
    await button(page, 'Try 2: failed').click();
    await answer(2).getByText('Overloaded').waitFor();
    await button(page, 'Try 3: action B').click();
    await answer(2).getByText('left_click 240, 50').waitFor();

    await button(page, 'Undo').click();
    await button(page, 'N = All').click();
    await button(page, 'Ask').click();
    await expect.poll(() => api.received.length).toBe(6);
    await button(page, 'Cancel').click();
    await answer('All').getByText('0 of 1 answer acted as recorded; 1 cancelled.').waitFor();
    expect(api.received).toHaveLength(6);
    expect((await answer('All').boundingBox()).y).toBe((await answer(2).boundingBox()).y);
    for (const part of [answer('All'), button(page, 'Enlarge')]) {
      const { x, width } = await part.boundingBox();
      expect(x + width).toBeLessThanOrEqual(1100);
    }
  });

  test('no tab cuts or squeezes its parts in the smallest window, enlarged or not', async () => {
    const script = () => ({ text: '**Next:** the `Pay` button', calls: [computer('screenshot')] });
    const { page } = await openTab('Ask again', { key: true, script });
    await page.setViewportSize({ width: 1100, height: 700 });
    const panel = page.getByRole('tabpanel');
    const open = (name) => page.getByRole('tab', { name }).click();
    await button(page, 'N = 1').click();
    await button(page, 'N = All').click();
    await button(page, 'Ask').click();
    await expect.poll(() => panel.locator('.markdown strong').allInnerTexts()).toEqual(['Next:', 'Next:']);

    // Asking made room, so the answers are whole without scrolling.
    for (const card of await panel.getByRole('article').all()) {
      const { y, height } = await card.boundingBox();
      expect(y + height).toBeLessThanOrEqual(700);
    }

    for (const _size of ['enlarged', 'normal']) {
      for (const [name, part, least] of [
        ['Cost by N', '.cost-plot', 50],
        ['Map', '.map-plot', 90],
        ['Tokens', 'table', 100],
        ['Request', '.request-text', 120],
        ['Ask again', '.ask-answers', 150],
      ] as const) {
        await open(name);
        expect((await panel.locator(part).boundingBox()).height, name).toBeGreaterThanOrEqual(least);
        expect(await spill(panel), name).toBe(0);
      }
      const edge = await panel.boundingBox();
      expect(edge.y + edge.height).toBeLessThanOrEqual(700);
      const cards = await Promise.all(
        (await panel.getByRole('article').all()).map((card) => card.boundingBox()),
      );
      expect(cards.map(({ y }) => y)).toEqual(Array(3).fill(cards[0].y));
      expect(cards[2].x + cards[2].width).toBeLessThanOrEqual(Math.min(1100, edge.x + edge.width));
      for (const card of await panel.getByRole('article').all()) expect(await spill(card)).toBe(0);
      await button(page, 'Enlarge').click();
    }
  });

  test('both tabs warn that the live API may refuse the sample', async () => {
    const page = await openWindow((await serveApp()).url);
    for (const name of ['Request', 'Ask again']) {
      await page.getByRole('tab', { name }).click();
      await page.getByRole('tabpanel', { name }).getByText('The live API may refuse').waitFor();
    }
  });
});

describeChromium('the transcript', () => {
  test('the model’s Markdown is formatted, loads nothing and keeps within the transcript', async () => {
    const words = [
      '## Plan\n**Paid** in full\nsecond line',
      '- [the bank](https://other.test/pay)\n- ![pixel](https://other.test/pixel.png)',
      '<img src="https://other.test/x" onerror="throw 1"><script>throw 1</script>',
      `| Item | Code |\n|-|-|\n| Invoice | ${'w'.repeat(80)} |`,
      `\`\`\`\n${'x'.repeat(200)}\n\`\`\``,
    ].join('\n\n');
    const page = await openWindow((await serveApp({ prepare: (home) => writeTurns(home, 3, words) })).url);
    await page.setViewportSize({ width: 1100, height: 700 });
    const turn = page.getByRole('region', { name: 'Transcript' }).getByRole('article').last();
    const reply = turn.locator('.turn-words > .markdown');
    expect(await reply.locator('strong').innerText()).toBe('Paid');
    expect(await reply.innerText()).toContain('Paid in full\nsecond line');
    expect(await reply.innerText()).toContain('the bank (https://other.test/pay)');
    expect(await page.locator('.markdown :is(a, img, script, [href], [src])').count()).toBe(0);
    expect(await turn.locator('.thinking strong').innerText()).toBe('Paid');
    expect(await turn.locator('.output').innerText()).toContain('**Paid**');
    expect([await spill(reply), await spill(turn)]).toEqual([0, 0]);
    expect(await seriousViolations(page)).toEqual([]);
  });
});
