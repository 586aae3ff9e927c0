import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { SWEEP_FORMAT } from '#shared/sweeps/sweep';
import { appPaths } from '../../electron/paths';
import { StoredSession } from '../../electron/service/stored/stored-session';
import { ImageStore } from '../../electron/store/content/images';
import { findHome } from '../../electron/store/home';
import { saveSweep } from '../../electron/store/sweeps';
import { serveApp } from '../support/app';
import { button, openWindow, row } from '../support/browser';
import { cli } from '../support/cli';
import { requires } from '../support/requires';
import { click, LOOK, played, type } from '../support/sessions/played';

const describeChromium = await requires('chromium');

/** A run that forgets the code, a fork that has it pinned, and a run that passes by another way. */
async function writeRuns(home) {
  const sample = await StoredSession.read(join(appPaths.resources, 'sample'), {});
  const shots = sample.conversation.history.images
    .slice(0, 4)
    .map(({ image }) => ({ ...image, change: undefined }));
  const opening = [LOOK, click(100), click(200), click(300)].map((action, at) => [action, shots[at]]);
  const pin = { type: 'budget', budget: { keep: 3, pins: [1] } };
  const runs = {
    other: [[click(900), shots[0]], 'Done.'],
    fork: [...opening, pin, [type('<b>4821</b>'), shots[2]], 'Done.'],
    forgot: [...opening, [click(640, 400), shots[0]], 'I cannot find the code.'],
  };
  for (const [id, turns] of Object.entries(runs)) {
    const folder = join(home, 'sessions', id);
    const { events } = played(turns, {
      header: { id, fork: id === 'fork' ? { session: 'forgot', turn: 5 } : undefined },
    });
    await mkdir(folder, { recursive: true });
    for (const { ref } of shots)
      await new ImageStore(folder).put(await readFile(sample.images.pathOf(ref)), ref);
    await writeFile(
      join(folder, 'events.jsonl'),
      events.map((event) => `${JSON.stringify(event)}\n`).join(''),
    );
  }
  const run = (session, keep, result) => ({
    task: 'code',
    keep,
    repeat: 1,
    session,
    result,
    turns: 6,
    inputTokens: 1,
    outputTokens: 1,
    cost: 0,
  });
  await saveSweep(findHome(home), {
    format: SWEEP_FORMAT,
    id: 'first',
    createdAt: 0,
    file: 'tasks.yaml',
    model: 'claude-sonnet-4-6',
    tasks: ['code'],
    keeps: [3, 4, 5],
    repeat: 1,
    runs: [run('forgot', 3, 'failure'), run('other', 4, 'success'), run('fork', 5, 'success')],
  });
}

describeChromium('Compare', () => {
  it('names the turn from a sweep, a fork, the menu and a terminal', async () => {
    const { url, home } = await serveApp({ prepare: writeRuns });
    const page = await openWindow(url);
    const parting = page.getByText('The runs part at turn 5: they act differently.');
    await button(page, 'Sweeps').click();
    await page.getByText('3 of 3 runs').click();
    await button(page, 'Compare with a passing run').click();
    await parting.waitFor();
    await page.reload();
    const [a, b] = ['Run A', 'Run B'].map((name) => page.getByRole('region', { name }));
    await a.getByText('1 elided').waitFor();
    await b.getByText('1 pinned', { exact: true }).waitFor();
    await b.getByText('type <b>4821</b>').waitFor();

    await button(b, 'Open this turn').click();
    await button(page, 'Compare with original').click();
    await a.getByText('1 pinned', { exact: true }).waitFor();
    await button(b, 'Open this turn').click();
    await row(page, 5).getByText('Back to image 1').waitFor();
    await page.getByText('which the model was last sent in turn 4.').waitFor();

    await button(page, 'Manage session').click();
    await button(page, 'Compare with…').click();
    await page.getByLabel('Session B').selectOption('forgot');
    await page.getByText('No difference was found in what the two runs did.').waitFor();

    const [compared, printed, planned] = await Promise.all([
      cli(home, ['compare', 'forgot', 'fork', '--json']),
      cli(home, ['compare', 'forgot', join(home, 'sessions', 'fork')]),
      cli(home, ['plan', 'forgot', '--json']),
    ]);
    expect(compared).toMatchObject({
      code: 0,
      json: { firstDifference: 5, a: { outcome: 'finished', turns: 6 } },
    });
    expect(printed.stdout).toContain('B, turn 5, with N = 3, image 1 pinned:');
    expect(planned.json.turns[4].symptom).toMatchObject({ kind: 'went_back', image: 1 });
  });
});
