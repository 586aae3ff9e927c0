import Anthropic from '@anthropic-ai/sdk';
import { Transformer } from '@napi-rs/image';
import { computer } from '../fake-api';

export function screen(number, width = 1280, height = 800) {
  const pixels = Buffer.alloc(width * height, number);
  return Transformer.fromRgbaPixels(pixels, width / 2, height / 2)
    .resize(width, height)
    .pngSync();
}

/** For the fake: thinks, and looks at the screen, for ever. */
export const keepsLooking = ({ index }) => ({ thinking: `Step ${index}`, calls: [computer('screenshot')] });

/**
 * Somebody else's agent, on Anthropic's SDK: it sends every screenshot, with no marks, unless `prepare` changes
 * its body. Returns each turn's usage.
 */
export async function runPlainAgent({
  turns,
  model = 'claude-sonnet-5-5',
  prepare = (body) => body,
  picture = screen,
  ...client
}) {
  const anthropic = new Anthropic({ maxRetries: 0, ...client });
  const messages = [{ role: 'user', content: 'Tidy the desktop.' }];
  const tools = [{ type: 'computer_toolset_20260801' }];
  const usages = [];
  for (let turn = 1; turn <= turns; turn++) {
    const body = { model, max_tokens: 2000, system: 'You use a computer.', tools, messages };
    const { content, usage } = await anthropic.beta.messages.create(prepare(structuredClone(body), turn));
    usages.push(usage);
    const source = { type: 'base64', media_type: 'image/png', data: picture(turn).toString('base64') };
    const results = content
      .filter(({ type }) => type === 'tool_use')
      .map(({ id, toolset_name }) => ({
        type: 'tool_result',
        tool_use_id: id,
        toolset_name,
        content: [{ type: 'image', source }],
      }));
    messages.push({ role: 'assistant', content }, { role: 'user', content: results });
  }
  return usages;
}
