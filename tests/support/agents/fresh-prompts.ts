import { imageBlock } from './other-logs';

// An agent that writes a new prompt at each step, in the shape that browser-use does.

const MARK = { cache_control: { type: 'ephemeral' } };

export const pageImage = (step: number) => imageBlock(100 + step);

/** Every run says the same at the same step, so only its task tells it from another. */
const memoryAt = (step: number) => `I have looked at ${step} of the result pages.`;

export function freshStep(task: string, step: number) {
  const history = Array.from({ length: step - 1 }, (_, done) => `<step>\n${memoryAt(done + 1)}`);
  const text = [
    `<user_request>\n${task}\n</user_request>`,
    `<agent_history>\n${['Agent initialized', ...history].join('\n')}\n</agent_history>`,
    `<browser_state>\n[${step}]<a>Next page</a>\n</browser_state>`,
    `<step_info>Step${step} maximum:100</step_info>`,
  ].join('\n');
  const input = { memory: memoryAt(step), action: [{ click: { index: step } }] };
  return {
    body: {
      model: 'claude-sonnet-5-5',
      max_tokens: 1000,
      system: [{ type: 'text', text: 'You operate a browser. '.repeat(400), ...MARK }],
      tools: [{ name: 'AgentOutput', input_schema: { type: 'object' } }],
      messages: [{ role: 'user', content: [{ type: 'text', text }, pageImage(step)] }],
    },
    response: {
      type: 'message',
      role: 'assistant',
      content: [{ type: 'tool_use', id: `${task} ${step}`, name: 'AgentOutput', input }],
      stop_reason: 'tool_use',
    },
  };
}

export const freshRun = (task: string, steps: number) =>
  Array.from({ length: steps }, (_, index) => freshStep(task, index + 1));
