/**
 * Somebody else's agent, on Vercel's AI SDK, that knows nothing of Afterimage: it sends every screenshot, with no
 * marks. As a program it reads ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY, AGENT_TURNS and AGENT_MODEL.
 */
import { fileURLToPath } from 'node:url';
import { createAnthropic } from '@ai-sdk/anthropic';
import { generateText, jsonSchema, stepCountIs, tool } from 'ai';
import { call } from '../fake-api';
import { screen } from './plain-agent';

/** The program and its arguments, for any working directory. */
export const VERCEL_AGENT = [
  process.execPath,
  '--import',
  import.meta.resolve('tsx'),
  fileURLToPath(import.meta.url),
];

/** For the fake: thinks, and calls this agent's tool, for ever. */
export const takesScreenshots = ({ index }) => ({ thinking: `Step ${index}`, calls: [call('screenshot')] });

/** Turn T sends T − 1 images. It ends after `turns`, or at a reply with no call. Returns each turn's usage. */
export async function runVercelAgent({
  turns = 8,
  model = 'claude-sonnet-5-5',
  picture = screen,
  anthropic = createAnthropic(),
} = {}) {
  let taken = 0;
  const screenshot = tool({
    description: 'Takes a screenshot.',
    inputSchema: jsonSchema({ type: 'object', properties: {} }),
    execute: async () => picture(++taken).toString('base64'),
    toModelOutput: ({ output }) => ({
      type: 'content',
      value: [{ type: 'image-data', data: output, mediaType: 'image/png' }],
    }),
  });
  const { steps } = await generateText({
    model: anthropic(model),
    system: `You use a computer.${' Look at the screen before each step, and check what the step did.'.repeat(100)}`,
    prompt: 'Tidy the desktop.',
    tools: { screenshot },
    stopWhen: stepCountIs(turns),
    maxOutputTokens: 2000,
    maxRetries: 0,
  });
  return steps.map(({ usage }) => usage);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { AGENT_TURNS, AGENT_MODEL } = process.env;
  const usages = await runVercelAgent({ turns: Number(AGENT_TURNS ?? 8), model: AGENT_MODEL });
  console.log(`Finished after ${usages.length} turns.`);
}
