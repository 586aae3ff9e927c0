import { expect, it } from 'vitest';
import { DEFAULT_SETTINGS } from '#shared/app/settings';
import { text } from '#shared/log/content';
import { Conversation } from '#shared/log/conversation';
import { INTERRUPTED } from '#shared/log/fixed-texts';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { NO_USAGE } from '#shared/models/cost';
import { gapsIn } from '#shared/replay/gaps';
import { planReplay } from '#shared/replay/steps';
import { choresByStep } from '#shared/replay/timeline';
import { fileDroppedNote } from '../../../electron/agent/prompts';
import { createSetup } from '../../../electron/agent/setup';

const IMPORTED = { origin: { via: 'import', format: 'test', name: 'log.json' } };
const desktop = (container) => ({ type: 'desktop_opened', container });

function session(header, ...events) {
  const sandbox = { size: DEFAULT_SETTINGS.size, network: false };
  const opening = [{ type: 'session', task: 'Do it', sandbox, ...header }, createSetup(DEFAULT_SETTINGS)];
  return new Conversation([...opening, ...events.flat()]);
}

function turn(id, { name = 'bash', input = { command: 'true' }, started = true, error = '' } = {}) {
  return [
    { type: 'request', budget: DEFAULT_BUDGET, sent: [], marks: [] },
    { type: 'reply', content: [{ type: 'tool_use', id, name, input }], usage: NO_USAGE },
    ...(started ? [{ type: 'action', call: id }] : []),
    { type: 'result', call: id, parts: [text(error || 'OK')], isError: error !== '' },
  ];
}

const repeated = (conversation) => planReplay(conversation).steps.map(({ call }) => call.id);

it('repeats what ran to its end on the desktop, whether or not it worked', () => {
  const conversation = session(
    {},
    turn('worked'),
    turn('failed', { error: 'No such key' }),
    turn('declined', { started: false, error: 'Not executed' }),
    turn('stopped', { error: INTERRUPTED }),
    turn('child', { name: 'spawn_agent' }),
    turn('crashed').slice(0, -1),
  );
  expect(repeated(conversation)).toEqual(['worked', 'failed']);
});

it("repeats another agent's calls that have a good result", () => {
  const conversation = session(
    IMPORTED,
    turn('good', { started: false }),
    turn('bad', { started: false, error: 'No' }),
  );
  expect(repeated(conversation)).toEqual(['good']);
  expect(planReplay(conversation).refusal).toBeUndefined();
  expect(gapsIn(conversation).map((gap) => gap.turn)).toEqual([0, 2]);
});

it.each([
  [{}, [], 'nothing to replay'],
  [IMPORTED, turn('a', { name: 'browse' }), 'cannot run: "browse"'],
  [IMPORTED, turn('a', { name: 'computer', input: { action: 'pinch' } }), 'cannot run: "computer pinch"'],
  [{ sandbox: { size: { width: 390, height: 844 } } }, turn('a'), 'screen is 390×844'],
  [{ leftOut: ['text'] }, turn('a'), 'Exported without text'],
])('refuses in words: %#', (header, events, words) => {
  expect(planReplay(session(header, events)).refusal).toContain(words);
});

it('finds no gap in a plain session', () => {
  expect(gapsIn(session({}, { type: 'run_started' }, desktop('a'), turn('a')))).toEqual([]);
});

it('names each kind of gap once, at the turn where it first came', () => {
  const conversation = session(
    { prepared: true },
    [desktop('a'), { type: 'run_started' }],
    [...turn('1'), { type: 'taken_over' }],
    [
      ...turn('2'),
      { type: 'taken_over' },
      { type: 'message', from: 'app', parts: [text(fileDroppedNote('/a'))] },
    ],
    [...turn('3'), { type: 'agent_spawned', agent: 'child' }],
    turn('4', { error: INTERRUPTED }),
    [...turn('5'), desktop('a')],
    [...turn('6'), desktop('b')],
  );
  const gap = (number, words) => ({ turn: number, text: expect.stringContaining(words) });
  expect(gapsIn(conversation)).toEqual([
    gap(0, 'parent’s desktop'),
    gap(0, 'set-up'),
    gap(1, 'took over'),
    gap(2, 'dropped'),
    gap(3, 'child agent'),
    gap(4, 'cut short'),
    gap(5, 'new shell'),
    gap(6, 'replaced'),
  ]);
});

it('sets its one desktop up once, though the recording set up a second', () => {
  const setUp = { type: 'set_up', command: 'mkdir data' };
  const dropped = { type: 'supplied', kind: 'file', id: 'a', name: 'a.txt' };
  const conversation = session({}, desktop('a'), setUp, turn('1'), desktop('b'), setUp, dropped, turn('2'));
  expect([...choresByStep(conversation).values()]).toEqual([[setUp], [dropped]]);
});
