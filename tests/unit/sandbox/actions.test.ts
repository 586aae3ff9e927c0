import fc from 'fast-check';
import { expect, it } from 'vitest';
import { findModel } from '#shared/models/models';
import { describeCall, parseAction, pointerMark } from '#shared/tools/calls';
import { computer } from '../../../electron/agent/tools/computer';

const call = (name: string, input: unknown) => ({ type: 'tool_use', id: 'toolu_1', name, input }) as const;
const member = (name: string, input: unknown) => ({ ...call(name, input), toolset_name: 'computer' });

it('reads both call shapes alike', () => {
  const action = { action: 'left_click', coordinate: { x: 1, y: 2 } };
  expect(parseAction(member('left_click', { coordinate: [1, 2] })).data).toEqual(action);
  expect(parseAction(call('computer', { action: 'left_click', coordinate: [1, 2] })).data).toEqual(action);
});

it.each([
  [member('left_click', { coordinate: [600, 83] }), 'left_click 600, 83'],
  [member('left_click', { coordinate: 'here' }), 'left_click'],
  [member('type', { text: 'about:license\n' }), 'type about:license⏎'],
  [member('key', { text: 'Tab', repeat: 3 }), 'key Tab ×3'],
  [call('bash', { command: 'ls -la' }), 'bash ls -la'],
  [call('str_replace_based_edit_tool', { command: 'view', path: '/tmp/a' }), 'view /tmp/a'],
  [call('weather', null), 'weather'],
])('labels %j', (toolCall, label) => {
  expect(describeCall(toolCall)).toBe(label);
});

it('gives any call a short label of one line', () => {
  const name = fc.constantFrom('computer', 'bash', 'type', 'zoom', 'str_replace_based_edit_tool');
  const value = fc.oneof(fc.jsonValue(), fc.string({ unit: 'binary', size: 'large' }));
  const input = fc.oneof(value, fc.dictionary(fc.constantFrom('action', 'text', 'command', 'region'), value));
  fc.assert(
    fc.property(fc.constantFrom(call, member), name, input, (shape, ...parts) => {
      expect(describeCall(shape(...parts))).toMatch(/^.{1,60}$/u);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('marks clicks, drags and zooms', () => {
  const [from, to] = [
    { x: 1, y: 2 },
    { x: 4, y: 6 },
  ];
  expect(pointerMark(member('double_click', { coordinate: [1, 2] }))).toEqual({ kind: 'click', at: from });
  expect(pointerMark(member('left_click_drag', { start_coordinate: [1, 2], coordinate: [4, 6] }))).toEqual({
    kind: 'drag',
    from,
    to,
  });
  expect(pointerMark(member('zoom', { region: [1, 2, 4, 6] }))).toEqual({
    kind: 'zoom',
    region: { ...from, width: 3, height: 4 },
  });
  expect(pointerMark(member('left_click', {}))).toBeUndefined();
  expect(pointerMark(call('bash', { action: 'left_click', coordinate: [1, 2] }))).toBeUndefined();
});

it('declares the version of the computer tool that each model takes', () => {
  const declared = (id: string) => computer.declare(findModel(id), { width: 800, height: 600 });
  const display = { name: 'computer', display_width_px: 800, display_height_px: 600 };
  expect(declared('claude-sonnet-5-5')).toEqual({ definition: { type: 'computer_toolset_20260801' } });
  expect(declared('claude-opus-4-7')).toEqual({
    definition: { type: 'computer_20251124', ...display, enable_zoom: true },
    beta: 'computer-use-2025-11-24',
  });
  expect(declared('claude-haiku-4-5')).toEqual({
    definition: { type: 'computer_20250124', ...display },
    beta: 'computer-use-2025-01-24',
  });
});
