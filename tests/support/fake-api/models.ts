import { notFound } from './errors';

export const TOOLSET = 'computer_toolset_20260801';

export interface ImageTier {
  maxEdge: number;
  maxTokens: number;
}

export interface Model {
  computerTools: string[];
  thinkingTypes: string[];
  /** A thinking type that is refused above effort `high`. */
  lowEffortThinking?: string;
  thinksByDefault: boolean;
  checksPrefix: boolean;
  efforts: string[];
  defaultEffort?: string;
  allowsForcedTools: boolean;
  minCacheable: number;
  imageTier: ImageTier;
  contextWindow: number;
  maxOutput: number;
}

// Each generation is described by how it differs from the one after it.
const newest: Model = {
  computerTools: [TOOLSET],
  thinkingTypes: ['adaptive'],
  thinksByDefault: true,
  checksPrefix: true,
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  defaultEffort: 'high',
  allowsForcedTools: false,
  minCacheable: 512,
  imageTier: { maxEdge: 2576, maxTokens: 4784 },
  contextWindow: 1_000_000,
  maxOutput: 128_000,
};
const v5_1: Model = { ...newest, computerTools: [TOOLSET, 'computer_20251124'] };
const v5: Model = { ...v5_1, checksPrefix: false, allowsForcedTools: true };
const v4_8: Model = {
  ...v5,
  thinkingTypes: ['adaptive', 'disabled'],
  thinksByDefault: false,
  minCacheable: 1024,
};
const v4_7: Model = { ...v4_8, computerTools: ['computer_20251124'], minCacheable: 2048 };
const v4_6: Model = {
  ...v4_7,
  thinkingTypes: ['adaptive', 'enabled', 'disabled'],
  efforts: ['low', 'medium', 'high', 'max'],
  minCacheable: 4096,
  imageTier: { maxEdge: 1568, maxTokens: 1568 },
};
const v4_5: Model = {
  ...v4_6,
  thinkingTypes: ['enabled', 'disabled'],
  efforts: ['low', 'medium', 'high'],
  contextWindow: 200_000,
  maxOutput: 64_000,
};

const atLowEffort = (type: string) => ({ thinkingTypes: ['adaptive', type], lowEffortThinking: type });

const MODELS = new Map<string, Model>([
  ['claude-opus-5-6', newest],
  ['claude-sonnet-5-6', newest],
  ['claude-fable-5-2', newest],
  ['claude-mythos-5-2', newest],
  ['claude-opus-5-5', { ...newest, defaultEffort: 'medium' }],
  ['claude-sonnet-5-5', { ...newest, ...atLowEffort('between_tools') }],
  [
    'claude-haiku-5-5',
    { ...newest, ...atLowEffort('disabled'), defaultEffort: 'medium', allowsForcedTools: true },
  ],
  ['claude-fable-5-1', v5_1],
  ['claude-mythos-5-1', v5_1],
  ['claude-fable-5', v5],
  ['claude-mythos-5', v5],
  ['claude-opus-5', { ...v5, ...atLowEffort('disabled') }],
  ['claude-sonnet-5', { ...v5, thinkingTypes: ['adaptive', 'disabled'], minCacheable: 1024 }],
  ['claude-opus-4-8', v4_8],
  ['claude-opus-4-7', v4_7],
  ['claude-opus-4-6', v4_6],
  ['claude-sonnet-4-6', { ...v4_6, minCacheable: 1024 }],
  ['claude-opus-4-5', v4_5],
  [
    'claude-haiku-4-5',
    { ...v4_5, computerTools: ['computer_20250124'], efforts: [], defaultEffort: undefined },
  ],
]);

export function modelNamed(id: string) {
  // Of these models, only the 4.5 generation also goes by a dated id.
  const model = MODELS.get(id.replace(/(?<=-4-5)-\d{8}$/, ''));
  if (!model) throw notFound(`model: ${id}`);
  return model;
}
