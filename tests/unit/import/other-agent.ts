import { Preview } from '#shared/forecast/preview';
import { Conversation } from '#shared/log/conversation';
import { modelOf } from '#shared/models/models';
import { LogReader } from '../../../electron/store/log-reader';
import { anthropic } from '../../../electron/traffic/dialects/anthropic';
import { Recorder } from '../../../electron/traffic/sorting/recorder';
import { imageBlock } from '../../support/agents/other-logs';

export interface Habits {
  task: string;
  /** Which picture each step shows. Equal numbers are identical screenshots. */
  looks: number[];
  /** Whether screenshots are tool results, or messages of their own. */
  usesTools: boolean;
  removal: 'placeholder' | 'note' | 'image' | 'messages';
  /** Whether image `number` is sent while there are `total`. */
  keeps(number: number, total: number): boolean;
  name?: string;
  repeatsItself?: boolean;
  marks?: boolean;
}

/** An agent's traffic, with the numbers of the images that each request really holds. */
export function traffic(habits: Habits) {
  const { task, looks, usesTools, removal, keeps, name = 'a', repeatsItself, marks } = habits;
  const reply = (step: number) => [
    { type: 'text', text: repeatsItself ? 'Looking.' : `Step ${step} of ${name}.` },
    ...(usesTools
      ? [{ type: 'tool_use', id: `${name}_${step}`, name: 'computer', input: { action: 'screenshot' } }]
      : []),
  ];
  const standIn = { placeholder: '[Image Omitted]', note: 'It was here.', image: '', messages: '' }[removal];
  return Array.from({ length: looks.length + 1 }, (_, total) => {
    const messages: { role: string; content: object[] }[] = [
      { role: 'user', content: [{ type: 'text', text: task }] },
    ];
    const sent: number[] = [];
    for (let step = 1; step <= total; step++) {
      const isKept = keeps(step, total);
      if (isKept) sent.push(step);
      else if (removal === 'messages') continue;
      const shown = isKept ? [imageBlock(looks[step - 1])] : standIn ? [{ type: 'text', text: standIn }] : [];
      const content = usesTools
        ? [{ type: 'tool_result', tool_use_id: `${name}_${step}`, content: shown }]
        : [{ type: 'text', text: 'The screen:' }, ...shown];
      messages.push({ role: 'assistant', content: reply(step) }, { role: 'user', content });
    }
    const body = {
      model: 'claude-sonnet-4-5',
      messages,
      ...(marks && { cache_control: { type: 'ephemeral' } }),
    };
    return { body, sent, response: { content: reply(total + 1), stop_reason: 'tool_use' } };
  });
}

export async function sortIntoSessions(
  folder: string,
  exchanges: { body: unknown; response?: unknown }[],
  options = {},
) {
  const recorder = new Recorder(folder, { via: 'import', format: 'test', name: 'test' }, options);
  for (const { body, response } of exchanges) {
    const request = anthropic.request(body);
    if (!request) throw new Error('Not a Messages body');
    await recorder.take({ type: 'exchange', request, response: anthropic.response(response) });
  }
  await recorder.close();
  return Promise.all(
    recorder.sessions.map(async (id) => {
      const { events, problems } = await new LogReader(`${folder}/${id}`).read();
      if (problems.length > 0) throw new Error(problems.join());
      const conversation = new Conversation(events);
      return new Preview(conversation, modelOf(conversation.next.envelope.setup));
    }),
  );
}
