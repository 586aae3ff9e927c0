import { DEFAULT_SETTINGS } from '#shared/app/settings';
import { text } from '#shared/log/content';
import { Conversation } from '#shared/log/conversation';
import { SessionEvent } from '#shared/log/events';
import { planAsSent } from '#shared/plan/plan';
import { createSetup } from '../../../electron/agent/setup';
import { MODEL } from '../arbitraries';

const USAGE = { input: 900, cacheRead: 100, cacheWrite: 0, output: 20 };
let sessions = 0;

export const click = (x, y = 10) => ({ action: 'left_click', coordinate: [x, y] });
export const type = (words) => ({ action: 'type', text: words });
export const LOOK = { action: 'screenshot' };

/** The screenshot that a number stands for, with the regions that changed if there are any. */
export function screen(number, ...regions) {
  const id = String(number).padStart(64, 'a');
  const ref = { id, bytes: 1000, width: 1280, height: 800, mediaType: 'image/png' };
  const named = regions.map((region) => `[${region.join(', ')}]`).join(', ');
  const change =
    regions.length > 0 ? { text: `Changed, as [left, top, right, bottom]: ${named}.`, ref } : undefined;
  return { type: 'image', kind: 'screenshot', ref, change };
}

/**
 * A session from its turns. `[input, screen]` is a computer call and its result, a string is a last answer, and
 * anything else is an event. Ids, thinking and narration are new in every session.
 */
export function played(turns, { header = {}, settings = {}, usage = USAGE } = {}) {
  const id = `played-${++sessions}`;
  const conversation = new Conversation();
  const log = (draft) => conversation.apply(SessionEvent.parse({ ...draft, at: conversation.events.length }));
  const request = () =>
    log({ type: 'request', ...planAsSent(conversation, conversation.next, MODEL), hash: '' });
  const reply = (...content) => {
    request();
    const thinking = { type: 'thinking', thinking: id, signature: id };
    log({ type: 'reply', content: [thinking, ...content], stopReason: 'end_turn', usage });
  };
  log({
    type: 'session',
    format: 1,
    id,
    task: 'Enter the code',
    sandbox: { size: DEFAULT_SETTINGS.size, network: false },
    ...header,
  });
  log(createSetup({ ...DEFAULT_SETTINGS, ...settings }));
  log({ type: 'message', from: 'user', parts: [text('Enter the code')] });
  log({ type: 'run_started' });
  for (const [index, turn] of turns.entries()) {
    if (typeof turn === 'string') {
      reply(text(turn));
      log({ type: 'run_ended', outcome: 'finished' });
    } else if (Array.isArray(turn)) {
      const [input, shown, name = 'computer'] = turn;
      const call = `${id}-${index}`;
      reply(text(`Narration of ${id}`), { type: 'tool_use', id: call, name, input });
      log({
        type: 'result',
        call,
        parts: [typeof shown === 'number' ? screen(shown) : (shown ?? text('OK'))],
        isError: false,
      });
    } else {
      if (turn.type === 'request_failed') request();
      log(turn);
    }
  }
  return conversation;
}
