import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { describeCall } from '#shared/tools/calls';
import { IMPORTERS } from '../../../../electron/import/importers';
import { scriptInput } from '../../../../electron/import/importers/runs/pyautogui';
import { openSource } from '../../../../electron/import/reading/open-source';
import { SEED } from '../../../support/arbitraries';
import { anyLogValue } from './any-log-value';
import { dataUrl, folderOf, jsonLines, png, read } from './support';

const click = { type: 'tool_use', id: 'a', name: 'computer', input: { action: 'left_click' } };
const event = (type, fields) => ({ id: type, type, timestamp: 1_750_000_000_000, ...fields });

const RUNS = [
  {
    format: 'Anthropic best-practices sample',
    beside: {
      'meta.json': { model: 'claude-opus-4-7', task: 'Buy.' },
      'system_prompt.txt': 'Be brief.',
      'images/000.jpg': png(3),
    },
    entries: [
      { role: 'user', content: 'Buy.' },
      { role: 'assistant', content: [{ type: 'text', text: 'Clicking.' }, click] },
      {
        role: 'user',
        content: [
          {
            type: 'tool_result',
            tool_use_id: 'a',
            content: [
              { type: 'image', path: 'C:\\runs\\1\\images\\000.jpg' },
              { type: 'text', text: '[Image Omitted]' },
            ],
          },
        ],
      },
    ],
    first: { preamble: { model: 'claude-opus-4-7', system: 'Be brief.' } },
    history: [
      'user: Buy.',
      'assistant: Clicking.',
      'assistant: a computer left_click',
      'user: a gave <3> <elided>',
    ],
  },
  {
    format: 'desktest',
    beside: { 'task.json': { instruction: 'Buy.' }, 'step_000.png': png(3), 'step_001.png': png(4) },
    entries: [
      {
        step: 1,
        timestamp: '2026-02-26T12:00:00Z',
        thought: 'Clicking.',
        action_code: 'pyautogui.click(1, 2)',
        screenshot_path: '/elsewhere/step_000.png',
        result: 'error:No display',
        error_feedback: 'No display',
      },
      { step: 2, action_code: '', screenshot_path: 'step_001.png', result: 'wait' },
      { step: 2, action_code: '', screenshot_path: 'step_002.png', result: 'max_steps' },
    ],
    first: { at: Date.UTC(2026, 1, 26, 12) },
    history: [
      'user: Buy.',
      'user: <3>',
      'assistant: Clicking.',
      'assistant: step_1 computer left_click',
      'user: step_1 failed No display',
      'user: <4>',
      'assistant: WAIT',
    ],
  },
  {
    format: 'OSWorld',
    beside: { 'initial_state.png': png(2), 'a.png': png(3), 'b.png': png(4) },
    entries: [
      {
        step_num: 1,
        action_timestamp: '20260122@144314466359',
        action: 'pyautogui.moveTo(1, 2)',
        response: 'Twice.',
        screenshot_file: 'a.png',
      },
      { step_num: 1, action: click, response: 'Twice.', screenshot_file: 'b.png' },
      { step_num: 2, action: 'DONE', screenshot_file: 'gone.png' },
    ],
    first: { at: Date.UTC(2026, 0, 22, 14, 43, 14) },
    history: [
      'user: (The log does not say what the task was.)',
      'user: <2>',
      'assistant: Twice.',
      'assistant: step_1_1 computer mouse_move',
      'assistant: step_1_2 computer left_click',
      'user: step_1_1 gave OK',
      'user: step_1_2 gave <4>',
      'assistant: step_2_1 computer DONE',
      'user: step_2_1 gave <missing>',
    ],
  },
  {
    format: 'Agent TARS',
    beside: {},
    entries: [
      event('user_message', { content: 'Buy.' }),
      event('agent_run_start', { model: 'ui-tars' }),
      event('environment_input', { content: [{ type: 'image_url', image_url: { url: dataUrl(3) } }] }),
      event('assistant_streaming_message', { content: 'Look' }),
      event('assistant_message', {
        content: 'Looking.',
        toolCalls: [{ id: 'a', function: { name: 'look', arguments: '{}' } }],
      }),
      event('tool_call', { toolCallId: 'a', name: 'look' }),
      event('tool_result', {
        toolCallId: 'a',
        content: [{ type: 'image', data: png(4).toString('base64') }],
      }),
      event('tool_result', { toolCallId: 'b', content: { city: 'Oslo' } }),
      event('tool_result', { toolCallId: 'c', error: 'Timed out' }),
    ],
    first: { preamble: { model: 'ui-tars' }, at: 1_750_000_000_000 },
    history: [
      'user: Buy.',
      'user: <3>',
      'assistant: Looking.',
      'assistant: a look',
      'user: a gave <4>',
      'user: b gave {"city":"Oslo"}',
      'user: c failed Timed out',
    ],
  },
];

describe.each(RUNS)('$format', ({ format, beside, entries, first, history }) => {
  it('reads its folder or its file, as lines or an array, under any name', async () => {
    for (const content of [jsonLines(entries), entries]) {
      const folder = folderOf({ ...beside, 'renamed.jsonl': content });
      for (const path of [folder, join(folder, 'renamed.jsonl')]) {
        const log = await read(path);
        expect(log).toMatchObject({ format, history, problems: [] });
        expect(log.found[0]).toMatchObject(first);
      }
    }
  });

  it('reports broken lines by number and keeps the rest', async () => {
    const [head, ...tail] = entries;
    const content = `${jsonLines([head])}{"cut": "sho\n{"stray": 1}\n${jsonLines(tail)}`;
    const log = await read(folderOf({ ...beside, 'log.jsonl': content }));
    expect(log.history).toEqual(history);
    expect(log.problems).toEqual([expect.stringMatching(/^Line 2 /), expect.stringMatching(/^Line 3 /)]);
  });

  it('reads entries whose fields hold any JSON', async () => {
    const importer = IMPORTERS.find((each) => each.format === format);
    await fc.assert(
      fc.asyncProperty(fc.array(anyLogValue, { minLength: 5, maxLength: 15 }), async (values) => {
        const odd = values.map((value, index) => ({ ...entries[index % entries.length], ...value }));
        const source = await openSource(
          folderOf({ ...beside, 'log.jsonl': jsonLines([...entries, ...odd]) }),
        );
        for (const each of IMPORTERS) await each.recognises(source);
        const found = [];
        for await (const entry of importer.read(source)) found.push(entry);
        expect(found[0]).toMatchObject(first);
      }),
      { ...SEED, numRuns: 12 },
    );
  });
});

it("finds no screenshot outside the log's folder", async () => {
  const folder = folderOf({ 'outside.png': png(3) });
  const paths = [join(folder, 'outside.png'), '../outside.png'];
  const steps = paths.map((path, step) => ({ step, action_code: '', result: 'wait', screenshot_path: path }));
  const parent = folderOf({ 'outside.png': png(3), 'run/trajectory.jsonl': jsonLines(steps) });
  const { history } = await read(join(parent, 'run'));
  expect(history.filter((line) => line.includes('<'))).toEqual(['user: <missing>', 'user: <missing>']);
});

it.each([
  ["import pyautogui\npyautogui.click(1896.1, 89.6, button='left')", 'left_click 1896, 90'],
  ["pyautogui.click(x=1, y=2, button='right')", 'right_click 1, 2'],
  ['pyautogui.click(1, 2, clicks=2)', 'double_click 1, 2'],
  ["pyautogui.hotkey('ctrl', 's')", 'key ctrl+s'],
  ['pyautogui.write("it\'s (here)", interval=0.1)', "type it's (here)"],
  ["pyautogui.click(1, 2)\npyautogui.press('a')", "click(1, 2); press('a')"],
  ['# [bash]\nls', '# [bash]⏎ls'],
])('words the script %j', (code, words) => {
  expect(describeCall({ name: 'computer', input: scriptInput(code) })).toBe(words);
});
