import { expect, it } from 'vitest';
import { cli } from '../../support/cli';
import { computer } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { tempFolder } from '../../support/temp';

const script = ({ index }) => ({
  thinking: 'Darker?',
  text: 'Yes',
  calls: index === 3 ? [] : [computer('screenshot')],
});
const liveCheck = () => cli(tempFolder(), ['doctor', '--live', '--json']);

it('shows the price, and confirms an API that follows the documented rules', async () => {
  await useFakeApi({ script });
  const { json, stderr } = await liveCheck();
  expect(stderr).toMatch(/7 small requests.*\$0\.\d\d/);
  expect(json.checks.live.status).toBe('ok');
  const { predicted, reported } = json.checks.live.details.turns.at(-1);
  expect(reported).toEqual(predicted);
  expect(reported.droppedThinking).toBeGreaterThan(0);
});

it('fails against an API whose cache behaves otherwise', async () => {
  let clock = 0;
  await useFakeApi({ script, now: () => (clock += 600_000) });
  const { code, json } = await liveCheck();
  expect(code).toBe(1);
  expect(json.checks.live).toMatchObject({
    status: 'failed',
    message: expect.stringContaining('not the predicted'),
  });
});

it('sends nothing without the flag', async () => {
  const api = await useFakeApi({ script });
  await cli(tempFolder(), ['doctor']);
  expect(api.received).toEqual([]);
});
