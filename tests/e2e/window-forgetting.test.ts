import { beforeAll, expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { button, openWindow, row } from '../support/browser';
import { BUILD_TIMEOUT_MS, ensureImage } from '../support/docker';
import { bash, call, computer, imagesIn, type Script } from '../support/fake-api';
import { requires } from '../support/requires';
import { status } from './live-session';

const describeLive = await requires('docker', 'chromium');

const CODE = '294713';
const GUESS = '294000';

/** Shows the code until Return, and then asks for it. It is spelt backwards here, so only pixels hold it. */
const DOOR = `cat > /tmp/door <<'END'
code=$(echo ${[...CODE].reverse().join('')} | rev)
echo "The door code is $code today"; touch /tmp/shown; read
clear; read -p 'Code? ' typed
[ "$typed" = "$code" ] && echo 'The door is open.' > /tmp/verdict || echo 'The door stays shut.' > /tmp/verdict
read
END
xterm -e bash /tmp/door >/dev/null 2>&1 &
until [ -e /tmp/shown ]; do sleep 0.1; done`;
const VERDICT = 'until [ -s /tmp/verdict ]; do sleep 0.1; done; cat /tmp/verdict';

/** A model that knows the code only while a picture of it is in the body that it receives. */
function forgetfulModel(): Script {
  const picturesOfCode = new Set<string>();
  const look = computer('screenshot');
  const opening = [[bash(DOOR), look], [computer('key', { text: 'Return' })], [look], [look]];
  return ({ body }) => {
    const replies = body.messages.filter(({ role }) => role === 'assistant').length;
    const images = imagesIn(body);
    if (replies === 1) picturesOfCode.add(images[0]);
    if (replies < opening.length) return { calls: opening[replies] };

    const verdict = JSON.stringify(body.messages.at(-1)).match(/The door [a-z ]+\./)?.[0];
    if (verdict) return { text: `I typed a code. ${verdict}` };
    const knows = images.some((image) => picturesOfCode.has(image));
    const mayRecall = body.tools.some(({ name }) => name === 'recall_image') && replies === opening.length;
    const elided = JSON.stringify(body.messages).match(/\[image (\d+) omitted]/)?.[1];
    if (!knows && mayRecall) return { calls: [call('recall_image', { image: Number(elided) })] };
    return { calls: [computer('type', { text: `${knows ? CODE : GUESS}\n` }), bash(VERDICT)] };
  };
}

async function startRun(page, { recall }) {
  await button(page, 'New session').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Task').fill('Open the door');
  await dialog.getByLabel('Only send N most recent images').fill('3');
  await dialog.getByRole('radio', { name: 'Off', exact: true }).check();
  await dialog.getByText('Options', { exact: true }).click();
  await dialog.getByRole('switch', { name: 'Recall elided images' }).setChecked(recall);
  await button(page, 'Start').click();
  await row(page, 1).waitFor({ timeout: 90_000 });
}

async function endsWith(page, verdict) {
  const transcript = page.getByRole('region', { name: 'Transcript' });
  await transcript.getByText(`I typed a code. ${verdict}`).waitFor({ timeout: 90_000 });
  await status(page, 'Finished').waitFor();
}

describeLive('a code that the model saw and lost', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('is found, pinned in a fork and compared, and comes back with recall, all at N = 3', async () => {
    const { url, api } = await serveApp({ script: forgetfulModel(), docker: true, key: true });
    const page = await openWindow(url);
    await startRun(page, { recall: false });
    await endsWith(page, 'The door stays shut.');

    await row(page, 5).locator('.row-turn').click();
    await button(page, 'Find').click();
    const find = page.getByRole('region', { name: 'Find' });
    await find.getByRole('searchbox').fill(CODE);
    await find
      .getByText('in image 1; sent in turns 2 to 4; elided since turn 5')
      .waitFor({ timeout: 60_000 });
    await button(page, 'N = 4 keeps it at turn 5').waitFor();
    await find.getByText('no match is not proof').waitFor({ timeout: 60_000 });
    expect(await find.getByRole('listitem').count()).toBe(1);
    await button(find, 'Pin').click();
    await button(find, 'Unpin').waitFor();

    await button(page, 'Fork from turn 5').click();
    expect(await page.getByRole('dialog').getByLabel('Pinned images').inputValue()).toBe('1');
    await button(page, 'Fork').click();
    await endsWith(page, 'The door is open.');
    await page.getByText('Forked here').waitFor();

    await button(page, 'Compare with original').click();
    await page.getByText('The runs part at turn 5: they act differently.').waitFor();
    await page.getByText('Where they part, only A was sent image 1,').waitFor();
    await page.getByRole('row', { name: /Last answer.*is open.*stays shut/ }).waitFor();

    await startRun(page, { recall: true });
    await endsWith(page, 'The door is open.');
    await row(page, 6).getByText('Recalled 1').waitFor();
    await button(page, 'Find').click();
    await find.getByRole('searchbox').fill(CODE);
    await find.getByText('in image 5, a recall of image 1;').waitFor({ timeout: 60_000 });

    expect(api.received.map(({ body }) => imagesIn(body).length)).toEqual([
      ...[0, 1, 2, 3, 3, 3],
      ...[3, 3],
      ...[0, 1, 2, 3, 3, 3, 3],
    ]);
  }, 300_000);
});
