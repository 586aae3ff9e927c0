/** The request shapes that the fake simulates. Every object is strict, so any other field is a 400. */
import { z } from 'zod';
import { invalid } from './errors';
import { TOOLSET } from './models';

export const TOOLSET_MEMBERS = [
  'screenshot',
  'zoom',
  'cursor_position',
  'mouse_move',
  'left_mouse_down',
  'left_mouse_up',
  'left_click',
  'right_click',
  'middle_click',
  'double_click',
  'triple_click',
  'left_click_drag',
  'scroll',
  'type',
  'key',
  'hold_key',
  'wait',
] as const;

const shape = <Type extends string, Fields extends z.ZodRawShape>(type: Type, fields: Fields) =>
  z.strictObject({ type: z.literal(type), ...fields });

const positive = z.int().positive();
const mark = shape('ephemeral', { ttl: z.enum(['5m', '1h']).optional() });
const markable = { cache_control: mark.nullish() };

/** A string is shorthand for one text block. */
const blocksOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => {
    if (typeof value !== 'string') return value;
    return value === '' ? [] : [{ type: 'text', text: value }];
  }, z.array(item));

const text = shape('text', {
  text: z.string().regex(/\S/, 'text content blocks must contain non-whitespace text'),
  citations: z.array(z.unknown()).nullish(),
  ...markable,
});
const image = shape('image', {
  source: shape('base64', {
    media_type: z.enum(['image/jpeg', 'image/png', 'image/gif', 'image/webp']),
    data: z.string(),
  }),
  transformations: z.strictObject({ oversized_image: z.enum(['downsize', 'error']).optional() }).nullish(),
  ...markable,
});
const toolUse = shape('tool_use', {
  id: z.string().regex(/^[\w-]+$/),
  name: z.string().min(1),
  input: z.record(z.string(), z.unknown()),
  toolset_name: z.string().nullish(),
  caller: shape('direct', {}).optional(),
  ...markable,
});
const toolResult = shape('tool_result', {
  tool_use_id: z.string(),
  toolset_name: z.string().nullish(),
  content: blocksOf(z.discriminatedUnion('type', [text, image])).optional(),
  is_error: z.boolean().optional(),
  status: z.enum(['running', 'completed', 'failed']).optional(),
  ...markable,
});
const thinking = shape('thinking', { thinking: z.string(), signature: z.string() });
const redactedThinking = shape('redacted_thinking', { data: z.string() });

const message = z.discriminatedUnion('role', [
  z.strictObject({
    role: z.literal('user'),
    content: blocksOf(z.discriminatedUnion('type', [text, image, toolResult])),
  }),
  z.strictObject({
    role: z.literal('assistant'),
    content: blocksOf(z.discriminatedUnion('type', [text, toolUse, thinking, redactedThinking])),
  }),
]);

const namedTool = {
  strict: z.boolean().optional(),
  defer_loading: z.boolean().optional(),
  input_examples: z.array(z.unknown()).optional(),
  allowed_callers: z.array(z.string()).optional(),
  ...markable,
};
const legacyComputer = {
  name: z.literal('computer'),
  display_width_px: positive,
  display_height_px: positive,
  display_number: z.int().nullish(),
  ...namedTool,
};
const memberConfig = z.strictObject({ enabled: z.boolean().nullish(), defer_loading: z.boolean().nullish() });
const tool = z.discriminatedUnion('type', [
  shape(TOOLSET, {
    configs: z.partialRecord(z.enum(TOOLSET_MEMBERS), memberConfig.nullish()).nullish(),
    ...markable,
  }),
  shape('computer_20251124', { ...legacyComputer, enable_zoom: z.boolean().optional() }),
  shape('computer_20250124', legacyComputer),
  shape('bash_20250124', { name: z.literal('bash'), ...namedTool }),
  shape('text_editor_20250728', {
    name: z.literal('str_replace_based_edit_tool'),
    max_characters: positive.nullish(),
    ...namedTool,
  }),
  z.strictObject({
    type: z.literal('custom').nullish(),
    name: z.string().regex(/^[\w-]{1,128}$/),
    description: z.string().optional(),
    input_schema: z.looseObject({ type: z.literal('object') }),
    eager_input_streaming: z.boolean().nullish(),
    ...namedTool,
  }),
]);

const thinkingControls = {
  display: z.enum(['summarized', 'omitted']).nullish(),
  block_binding: z
    .strictObject({ prefix_mismatch_behavior: z.enum(['error', 'drop_block']).nullish() })
    .nullish(),
};
const thinkingConfig = z.discriminatedUnion('type', [
  shape('adaptive', thinkingControls),
  shape('enabled', { budget_tokens: z.int().min(1024), ...thinkingControls }),
  shape('between_tools', {}),
  shape('disabled', {}),
]);

const parallelism = { disable_parallel_tool_use: z.boolean().optional() };
const toolChoice = z.discriminatedUnion('type', [
  shape('auto', parallelism),
  shape('any', parallelism),
  shape('tool', { name: z.string(), ...parallelism }),
  shape('none', {}),
]);

const amountOf = <Unit extends string>(unit: Unit) => shape(unit, { value: z.int().nonnegative() });
const clearToolUses = shape('clear_tool_uses_20250919', {
  trigger: z.discriminatedUnion('type', [amountOf('input_tokens'), amountOf('tool_uses')]).optional(),
  keep: amountOf('tool_uses').optional(),
  clear_at_least: amountOf('input_tokens').nullish(),
  exclude_tools: z.array(z.string()).nullish(),
  clear_tool_inputs: z.union([z.boolean(), z.array(z.string())]).nullish(),
});

export const countParams = z.strictObject({
  model: z.string(),
  messages: z.array(message).min(1),
  system: blocksOf(text).default([]),
  tools: z.array(tool).default([]),
  tool_choice: toolChoice.optional(),
  thinking: thinkingConfig.optional(),
  output_config: z.strictObject({ effort: z.string().nullish() }).optional(),
  context_management: z.strictObject({ edits: z.array(clearToolUses).default([]) }).nullish(),
  ...markable,
});

export const createParams = countParams.extend({
  max_tokens: positive,
  stream: z.boolean().optional(),
  stop_sequences: z.array(z.string()).optional(),
  service_tier: z.enum(['auto', 'standard_only']).optional(),
  metadata: z.strictObject({ user_id: z.string().nullish() }).optional(),
  diagnostics: z.strictObject({ previous_message_id: z.string().nullish() }).nullish(),
});

export type Params = z.infer<typeof countParams> & Partial<z.infer<typeof createParams>>;
export type Block = z.infer<typeof message>['content'][number];
export type Tool = z.infer<typeof tool>;
export type Mark = z.infer<typeof mark>;
export type ImageBlock = z.infer<typeof image>;
export type ToolUse = z.infer<typeof toolUse>;
export type ToolResult = z.infer<typeof toolResult>;
export type Thought = z.infer<typeof thinking | typeof redactedThinking>;
export type ClearToolUses = z.infer<typeof clearToolUses>;

/** Reports the first problem as the API does: a dotted path, then what is wrong there. */
export function parseParams(schema: z.ZodType<Params>, body: unknown) {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  const [problem] = result.error.issues.map((issue) =>
    issue.code === 'unrecognized_keys'
      ? `${[...issue.path, issue.keys[0]].join('.')}: Extra inputs are not permitted`
      : `${issue.path.join('.')}: ${issue.message}`,
  );
  throw invalid(String(problem));
}
