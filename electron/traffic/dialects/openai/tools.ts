import { isObject } from '#shared/budget/json';
import { Size } from '#shared/geometry';
import type { WireObject } from '#shared/log/wire';
import type { Preamble } from '../../exchange';
import { type Fields, fieldsOf, listOf, stringOf } from '../../fields';
import { isMarked } from './content';

const OPENAI_COMPUTERS = ['computer', 'computer_use_preview', 'computer-preview'];
const DATED_TYPE = /_\d{8}$/;

function declare(tool: Fields): WireObject {
  const type = stringOf(tool.type) ?? 'function';
  const { name, description, parameters } = fieldsOf(tool.function ?? tool.custom ?? tool);
  if (OPENAI_COMPUTERS.includes(type)) {
    const size = { display_width_px: tool.display_width, display_height_px: tool.display_height };
    return { type: 'computer_20250124', name: 'computer', ...size };
  }
  // One of Anthropic's own tools, which LiteLLM takes as it is or dressed as a function.
  if (DATED_TYPE.test(type)) {
    const { cache_control: _mark, function: _dress, ...own } = tool;
    return { ...own, name, ...fieldsOf(parameters) };
  }
  // A hosted tool keeps only its name: an MCP server's declaration holds credentials.
  return {
    name: stringOf(name) ?? type,
    ...(typeof description === 'string' && { description }),
    input_schema: isObject(parameters) ? parameters : { type: 'object' },
  };
}

export function toolsOf(declared: unknown): Pick<Preamble, 'tools' | 'screen' | 'marked'> {
  const theirs = listOf(declared).filter(isObject);
  const tools = theirs.map(declare);
  const display = tools.find((tool) => tool.display_width_px !== undefined);
  const [width, height] = [display?.display_width_px, display?.display_height_px].map((side) =>
    typeof side === 'string' ? Number(side) : side,
  );
  return {
    tools,
    screen: Size.safeParse({ width, height }).data,
    marked: theirs.some((tool) => isMarked(tool) || isMarked(tool.function)),
  };
}
