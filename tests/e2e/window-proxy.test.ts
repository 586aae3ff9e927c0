import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import OpenAI from 'openai';
import { expect, it } from 'vitest';
import { takesScreenshots, VERCEL_AGENT } from '../support/agents/vercel-agent';
import { serveApp } from '../support/app';
import { button, dragOver, openWindow, row, sentIn } from '../support/browser';
import { cli } from '../support/cli';
import { imagesIn } from '../support/fake-api';
import { requires } from '../support/requires';
import { heldReply } from '../unit/loop/cast';
import { answeringServer, screenshot, sendJson } from '../unit/proxy/rig';

const CHAT_REPLY = { choices: [{ message: { role: 'assistant', content: 'Seen.' }, finish_reason: 'stop' }] };

const describeChromium = await requires('chromium');

describeChromium('the slider on another agent', () => {
  it('holds an unmodified Vercel agent to N from mid-run, shows the saving, and turns check green', async () => {
    const sixth = heldReply();
    const script = (turn) => (turn.index === 5 ? sixth.reply() : takesScreenshots(turn));
    const { url, api, home } = await serveApp({ script });
    const page = await openWindow(url);
    await button(page, 'Record…').click();
    await button(page, 'Start recording').click();
    const [, baseUrl] = (await page.getByText(/^ANTHROPIC_BASE_URL=/).innerText()).split('=');
    const [program, ...args] = VERCEL_AGENT;
    const runAgent = (turns) =>
      promisify(execFile)(program, args, {
        env: { ANTHROPIC_BASE_URL: baseUrl, ANTHROPIC_API_KEY: api.key, AGENT_TURNS: String(turns) },
      });
    const imagesUpstream = (from) => api.received.slice(from).map(({ body }) => imagesIn(body).length);
    const checkNewest = async () => {
      const [{ session }] = (await cli(home, ['list', '--json'])).json;
      return cli(home, ['check', session, '--max-images', '2', '--json']);
    };

    const firstRun = runAgent(14);
    expect(await sentIn(row(page, 6))).toHaveLength(5);
    await page.getByText('Requests pass unchanged').waitFor();
    await dragOver(page, '2');
    await page.mouse.up();
    await page.getByText('The proxy applies N = 2').waitFor();
    sixth.give(takesScreenshots({ index: 5 }));
    await firstRun;

    expect(imagesUpstream(0)).toEqual([0, 1, 2, 3, 4, 5, ...Array(8).fill(2)]);
    expect(api.received.filter(({ status }) => status !== 200)).toEqual([]);
    expect(await sentIn(row(page, 14))).toHaveLength(2);
    expect(await row(page, 14).locator('.cell-asked').innerText()).toContain('13 images');
    expect(await page.locator('.totals .saved').innerText()).toMatch(/Saved so far\s+≈ \$0\.\d*[1-9]/);

    const red = await checkNewest();
    expect([red.code, red.json.failures.map(({ turn }) => turn)]).toEqual([1, [4, 5, 6]]);
    // The agent's next run gets the N that was chosen last.
    await runAgent(5);
    expect(imagesUpstream(14)).toEqual([0, 1, 2, 2, 2]);
    await expect
      .poll(checkNewest, { timeout: 20_000 })
      .toMatchObject({ code: 0, json: { passed: true, requests: 5 } });
  });

  it("starts at the dialog's N for an OpenAI agent, and offers it nothing of Claude's", async () => {
    const upstream = await answeringServer((response) => sendJson(response, CHAT_REPLY));
    const page = await openWindow((await serveApp({ baseUrl: upstream.url })).url);
    await button(page, 'Record…').click();
    await page.getByRole('dialog').getByLabel('Only send N most recent images').fill('1');
    await button(page, 'Start recording').click();
    const [, baseURL] = (await page.getByText(/^OPENAI_BASE_URL=/).innerText()).split('=');
    const content = [1, 2].map((shade) => ({
      type: 'image_url',
      image_url: { url: `data:image/png;base64,${screenshot(shade).source.data}` },
    }));
    const messages = [{ role: 'user', content }];
    await new OpenAI({ baseURL, apiKey: 'key' }).chat.completions.create({ model: 'gpt-5', messages });
    expect(JSON.parse(upstream.seen[0].body).messages[0].content).toMatchObject([
      { type: 'text' },
      content[1],
    ]);

    expect(await sentIn(row(page, 1))).toHaveLength(1);
    await button(page, 'Stop recording').click();
    await button(page, 'Options').click();
    await page.getByRole('switch', { name: 'Send what changed' }).waitFor();
    expect(await page.getByRole('switch', { name: 'Let the API clear' }).count()).toBe(0);
  });
});
