import { isObject, type Json } from '../budget/json';
import { BINDING_BETA } from '../budget/thinking';
import { InputError } from '../errors';
import { formatSize } from '../geometry';
import type { ToolCall } from '../log/content';
import type { Setup } from '../log/events';
import {
  declareBash,
  declareComputer,
  declareEditor,
  THINKING_BUDGET,
  thinkingFor,
} from '../models/declarations';
import type { Model } from '../models/models';
import { fitToTier } from '../models/vision';
import { EDITOR_NAME } from '../tools/inputs';

// Restates for one model what was written for another.

/** A request but for its prompt. Another agent's body can be read as one too. */
export type Frame = Pick<
  Setup,
  'model' | 'plainTools' | 'maxTokens' | 'betas' | 'options' | 'tools' | 'view'
>;

/** Those that go with one model's tools or thinking. A toolset refuses the last. */
const MODELS_BETA = /^(computer-use|thinking-binding-controls|fine-grained-tool-streaming)-/;

export function isComputerTool({ type }: Json): boolean {
  return /^computer_/.test(String(type));
}

export function takesToolset({ computerTool, plainTools }: Model): boolean {
  return !plainTools && computerTool === 'computer_toolset_20260801';
}

/** A toolset names the action in the call, and the single tool names it in the input. */
export function restateCall(call: ToolCall, asToolset: boolean): ToolCall {
  const { toolset_name: toolset, ...plain } = call;
  const input = isObject(call.input) ? call.input : {};
  if (!asToolset)
    return toolset === 'computer'
      ? { ...plain, name: toolset, input: { action: call.name, ...input } }
      : call;
  const { action, ...rest } = input;
  if (toolset || call.name !== 'computer' || typeof action !== 'string') return call;
  return { ...plain, toolset_name: call.name, name: action, input: rest };
}

function optionsFor(model: Model, options: Json, maxTokens: number): Json {
  const { thinking, output_config: output, tool_choice: choice, ...others } = options;
  if (model.plainTools) {
    const { context_management: _edits, ...plain } = others;
    return { ...plain, ...(isObject(choice) && { tool_choice: choice }) };
  }
  const hasRoom = model.thinking === 'adaptive' || maxTokens > THINKING_BUDGET;
  const thinks = isObject(thinking) && thinking.type !== 'disabled' && hasRoom;
  const config = Object.entries(isObject(output) ? output : {}).filter(
    ([name, value]) => name !== 'effort' || model.efforts.some((effort) => effort === value),
  );
  const refusesForce = thinks || model.bindsThinking;
  const isForced = isObject(choice) && (choice.type === 'any' || choice.type === 'tool');
  return {
    ...(thinks && { thinking: thinkingFor(model) }),
    ...(config.length > 0 && { output_config: Object.fromEntries(config) }),
    ...(isObject(choice) && !(isForced && refusesForce) && { tool_choice: choice }),
    ...others,
  };
}

function restateTool(tool: Json, model: Model, { view, plainTools: wasPlain }: Frame): Json[] {
  const type = String(tool.type ?? 'custom');
  const changesKind = Boolean(wasPlain) !== Boolean(model.plainTools);
  const is = (name: string, builtIn: RegExp): boolean => (wasPlain ? tool.name === name : builtIn.test(type));
  if (is('computer', /^computer_/)) {
    const { definition } = declareComputer(model, view);
    if (tool.type === definition.type) return [tool];
    return [tool.cache_control ? { ...definition, cache_control: tool.cache_control } : definition];
  }
  if (changesKind && is('bash', /^bash_/)) return [declareBash(model).definition];
  if (changesKind && is(EDITOR_NAME, /^text_editor_/)) return [declareEditor(model).definition];
  // Another agent's other built-in tools have no plain form.
  return model.plainTools && type !== 'custom' ? [] : [tool];
}

/** The frame with `model`'s own computer tool, thinking and betas, and without what that model refuses. */
export function frameFor(model: Model, frame: Frame): Frame {
  const { view } = frame;
  const hasComputer = frame.plainTools || frame.tools.some(isComputerTool);
  const fitted = fitToTier(view, model.imageTier);
  if (hasComputer && fitted.width < view.width)
    throw new InputError(
      `${model.id} sees at most ${formatSize(fitted)} of these ${formatSize(view)} screenshots, so its clicks ` +
        'would be out of place. Choose a newer model.',
    );
  const { beta } = declareComputer(model, view);
  const maxTokens = Math.min(frame.maxTokens, model.maxOutputTokens);
  return {
    model: model.id,
    plainTools: model.plainTools,
    maxTokens,
    betas: [
      ...(hasComputer && beta ? [beta] : []),
      ...frame.betas.filter((each) => !model.plainTools && !MODELS_BETA.test(each)),
      ...(model.bindsThinking ? [BINDING_BETA] : []),
    ],
    // A session of ours thinks wherever its model can.
    options: optionsFor(model, frame.plainTools ? { thinking: {} } : frame.options, maxTokens),
    tools: frame.tools.flatMap((tool) => restateTool(tool, model, frame)),
    view,
  };
}
