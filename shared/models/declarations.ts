import type { Size } from '../geometry';
import { EDITOR_NAME } from '../tools/inputs';
import { plainBash, plainComputer, plainEditor } from '../tools/plain';
import type { Model } from './models';
import { PROVIDERS } from './providers';

// The parts of a request that each model wants in a form of its own.

export const THINKING_BUDGET = 4000;

export interface ToolDeclaration {
  /** The entry in the request's `tools`. */
  definition: Record<string, unknown>;
  beta?: string;
}

export function thinkingFor(model: Model): Record<string, unknown> {
  return {
    type: model.thinking,
    ...(model.thinking === 'enabled' && { budget_tokens: THINKING_BUDGET }),
    display: 'summarized',
    // Eliding an image invalidates the thinking after it. Without this, the request gets a 400.
    ...(model.bindsThinking && { block_binding: { prefix_mismatch_behavior: 'drop_block' } }),
  };
}

export function declareComputer(model: Model, view: Size): ToolDeclaration {
  if (model.plainTools) return { definition: plainComputer(view) };
  const { computerTool: type, provider } = model;
  const beta = PROVIDERS[provider].computerTools[type];
  const single = { type, name: 'computer', display_width_px: view.width, display_height_px: view.height };
  switch (type) {
    case 'computer_toolset_20260801':
      return { definition: { type }, beta };
    case 'computer_20251124':
      return { definition: { ...single, enable_zoom: true }, beta };
    case 'computer_20250124':
      return { definition: single, beta };
  }
}

export function declareBash({ plainTools }: Model): ToolDeclaration {
  return { definition: plainTools ? plainBash() : { type: 'bash_20250124', name: 'bash' } };
}

export function declareEditor({ plainTools }: Model): ToolDeclaration {
  return { definition: plainTools ? plainEditor() : { type: 'text_editor_20250728', name: EDITOR_NAME } };
}
