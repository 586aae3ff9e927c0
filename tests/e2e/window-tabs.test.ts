import type { Locator, Page } from 'playwright';
import { expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { seriousViolations } from '../support/axe';
import { button, openWindow } from '../support/browser';
import { computer } from '../support/fake-api';
import { requires } from '../support/requires';
import { writeTurns } from './written-session';

const describeChromium = await requires('chromium');

async function openWritten(words: string, options = {}) {
  const app = await serveApp({ ...options, prepare: (home) => writeTurns(home, 12, words) });
  const page = await openWindow(app.url);
  await page.setViewportSize({ width: 1100, height: 700 });
  return page;
}

const panelOf = (page: Page): Locator => page.getByRole('tabpanel');
const heightOf = async (part: Locator) => (await part.boundingBox()).height;
const spill = (part: Locator) => part.evaluate((box) => box.scrollWidth - box.clientWidth);

describeChromium('in the smallest window', () => {
  it('no tab cuts or squeezes its parts, enlarged or not', async () => {
    const script = () => ({ text: '**Next:** the `Pay` button', calls: [computer('screenshot')] });
    const page = await openWritten('Look around', { key: true, script });
    const panel = panelOf(page);
    const open = (name) => page.getByRole('tab', { name }).click();
    await open('Ask again');
    await button(page, 'N = 1').click();
    await button(page, 'N = All').click();
    await button(page, 'Ask').click();
    await expect.poll(() => panel.locator('.markdown strong').allInnerTexts()).toEqual(['Next:', 'Next:']);

    for (const _size of ['normal', 'enlarged']) {
      for (const [name, part, least] of [
        ['Cost by N', '.cost-plot', 50],
        ['Map', '.map-plot', 90],
        ['Tokens', 'table', 100],
        ['Request', '.request-text', 120],
        ['Ask again', '.ask-answers', 150],
      ] as const) {
        await open(name);
        expect(await heightOf(panel.locator(part)), name).toBeGreaterThanOrEqual(least);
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

  it('the model’s Markdown is formatted, loads nothing and keeps within the transcript', async () => {
    const words = [
      '## Plan\n**Paid** in full\nsecond line',
      '- [the bank](https://other.test/pay)\n- ![pixel](https://other.test/pixel.png)',
      '<img src="https://other.test/x" onerror="throw 1"><script>throw 1</script>',
      `| Item | Code |\n|-|-|\n| Invoice | ${'w'.repeat(80)} |`,
      `\`\`\`\n${'x'.repeat(200)}\n\`\`\``,
    ].join('\n\n');
    const page = await openWritten(words);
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
