import { z } from 'zod';
import { type AutomaticCache, Maker, makerOf, otherTraits } from './makers';
import { PROVIDERS, type Provider } from './providers';
import type { ImageTier } from './vision';

const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export const Effort = z.enum(EFFORTS);
export type Effort = z.infer<typeof Effort>;

/** US dollars per million tokens. */
export const Price = z.object({
  input: z.number().nonnegative(),
  output: z.number().nonnegative(),
  cacheRead: z.number().nonnegative(),
  /** For five minutes and for an hour. Each follows from `input` unless it is given. */
  cacheWrite: z.number().nonnegative().optional(),
  cacheWriteHour: z.number().nonnegative().optional(),
  /** Every price is multiplied by `factor` once the prompt exceeds `above` tokens, unless output has its own. */
  longPrompt: z
    .object({ above: z.int(), factor: z.number(), outputFactor: z.number().optional() })
    .optional(),
});
export type Price = z.infer<typeof Price>;

/** What the price list said of another maker's model when a request to it was recorded. */
export const Listing = z.object({
  maker: Maker.exclude(['anthropic']),
  price: Price.nullable(),
  contextTokens: z.int().positive().optional(),
});
export type Listing = z.infer<typeof Listing>;

const ModelTraits = z.object({
  price: Price.nullable(),
  computerTool: z.enum(['computer_toolset_20260801', 'computer_20251124', 'computer_20250124']),
  thinking: z.enum(['adaptive', 'enabled']),
  /** Whether an edit to the history invalidates the thinking blocks after it. */
  bindsThinking: z.boolean(),
  efforts: z.array(Effort),
  imageTier: z.enum(['standard', 'high']),
  minCacheTokens: z.int().nonnegative(),
  contextTokens: z.int().positive(),
  maxOutputTokens: z.int().positive(),
});
type ModelTraits = z.infer<typeof ModelTraits>;

export interface Model extends Omit<ModelTraits, 'imageTier'> {
  /** As its provider knows it. */
  id: string;
  provider: Provider;
  maker: Maker;
  /** Whether its cache goes by marks, as only Claude's does. For any other, none is advised, shown or simulated. */
  takesMarks: boolean;
  automaticCache?: AutomaticCache;
  /** Whether it is sent JSON-schema tools, and nothing that only Anthropic's API takes. */
  plainTools?: boolean;
  imageTier: ImageTier;
}

/** A line of the table. */
interface Row extends ModelTraits {
  /** No provider is known to take an older computer tool for it. */
  needsToolset?: true;
  /** The clouds' ids for older models hold one of these. */
  release?: { date?: string; revision?: string };
}

/** The user's corrections and additions to the table, by model id. */
export const ModelOverrides = z.record(
  z.string(),
  ModelTraits.extend({ plainTools: z.boolean() }).partial().strict(),
);
export type ModelOverrides = z.infer<typeof ModelOverrides>;

export const DEFAULT_MODEL = 'claude-sonnet-5-5';

const NEWEST: ModelTraits = {
  price: null,
  computerTool: 'computer_toolset_20260801',
  thinking: 'adaptive',
  bindsThinking: true,
  efforts: [...EFFORTS],
  imageTier: 'high',
  minCacheTokens: 512,
  contextTokens: 1_000_000,
  maxOutputTokens: 128_000,
};
const UNDOCUMENTED: Row = { ...NEWEST, needsToolset: true };
const UNBOUND: ModelTraits = { ...NEWEST, bindsThinking: false };
const V4_7: ModelTraits = { ...UNBOUND, computerTool: 'computer_20251124' };
const V4_6: ModelTraits = {
  ...V4_7,
  efforts: ['low', 'medium', 'high', 'max'],
  imageTier: 'standard',
  maxOutputTokens: 64_000,
};
const V4_5: ModelTraits = {
  ...V4_6,
  thinking: 'enabled',
  efforts: ['low', 'medium', 'high'],
  minCacheTokens: 4096,
  contextTokens: 200_000,
};

/** Models that only imported logs name. */
const RETIRED: ModelTraits = {
  ...V4_5,
  computerTool: 'computer_20250124',
  efforts: [],
  minCacheTokens: 1024,
};

function price(input: number, output: number, cacheRead: number): Price {
  return { input, output, cacheRead };
}

const MODELS: Record<string, Row> = {
  'claude-sonnet-5-6': UNDOCUMENTED,
  'claude-opus-5-6': UNDOCUMENTED,
  'claude-sonnet-5-5': { ...NEWEST, price: price(2, 10, 0.1) },
  'claude-opus-5-5': { ...NEWEST, price: price(4, 20, 0.2) },
  'claude-haiku-5-5': {
    ...NEWEST,
    price: { ...price(0.1, 0.5, 0.01), longPrompt: { above: 100_000, factor: 5 } },
  },
  'claude-fable-5-2': { ...NEWEST, price: price(8, 40, 0.2) },
  'claude-mythos-5-2': { ...NEWEST, price: price(8, 40, 0.2) },
  'claude-fable-5-1': { ...NEWEST, price: price(10, 50, 0.25) },
  'claude-mythos-5-1': { ...NEWEST, price: price(10, 50, 0.25) },
  'claude-fable-5': { ...UNBOUND, price: price(10, 50, 1) },
  'claude-mythos-5': { ...UNBOUND, price: price(10, 50, 1) },
  'claude-opus-5': { ...UNBOUND, price: price(5, 25, 0.5) },
  'claude-sonnet-5': { ...UNBOUND, price: price(2, 10, 0.2), minCacheTokens: 1024 },
  'claude-opus-4-8': { ...UNBOUND, price: price(5, 25, 0.5), minCacheTokens: 1024 },
  'claude-opus-4-7': { ...V4_7, price: price(5, 25, 0.5), minCacheTokens: 2048 },
  'claude-opus-4-6': {
    ...V4_6,
    price: price(5, 25, 0.5),
    minCacheTokens: 4096,
    release: { revision: '-v1' },
  },
  'claude-sonnet-4-6': { ...V4_6, price: price(3, 15, 0.3), minCacheTokens: 1024 },
  'claude-opus-4-5': { ...V4_5, price: price(5, 25, 0.5), release: { date: '20251101' } },
  'claude-haiku-4-5': {
    ...V4_5,
    price: price(1, 5, 0.1),
    computerTool: 'computer_20250124',
    efforts: [],
    release: { date: '20251001' },
  },
};

const RETIRED_MODELS: Record<string, ModelTraits> = {
  'claude-opus-4-1': { ...RETIRED, price: price(15, 75, 1.5) },
  'claude-opus-4': { ...RETIRED, price: price(15, 75, 1.5) },
  'claude-sonnet-4-5': { ...RETIRED, price: price(3, 15, 0.3) },
  'claude-sonnet-4': { ...RETIRED, price: price(3, 15, 0.3) },
  'claude-3-7-sonnet': { ...RETIRED, price: price(3, 15, 0.3) },
  'claude-3-5-sonnet': { ...RETIRED, price: price(3, 15, 0.3) },
  'claude-3-5-haiku': { ...RETIRED, price: price(0.8, 4, 0.08), minCacheTokens: 2048 },
  'claude-3-opus': { ...RETIRED, price: price(15, 75, 1.5) },
  'claude-3-sonnet': { ...RETIRED, price: price(3, 15, 0.3) },
  'claude-3-haiku': { ...RETIRED, price: price(0.25, 1.25, 0.03), minCacheTokens: 2048 },
};

/** The table's name for an id with a date, an alias or a provider's prefix and version. */
export function familyOf(id: string): string {
  const name = /claude-[\w.-]+/.exec(id)?.[0] ?? id;
  return name.replaceAll('.', '-').replace(/(-\d{8}|-latest|-0)?(-v\d+)?$/, '');
}

/** Whether a model may be from before 4.7, which Bedrock serves only under its older API version. */
export function predatesApiVersion(id: string): boolean {
  const [, major, minor = 0] = /^claude-[a-z]+-(\d+)(?:-(\d+))?/.exec(familyOf(id)) ?? [];
  return !(Number(major) > 4 || (Number(major) === 4 && Number(minor) >= 7));
}

export function modelIds(overrides: ModelOverrides): string[] {
  return Object.keys({ ...MODELS, ...overrides });
}

/** A cloud's id for one of Anthropic's names. Anything else, such as an ARN, is its own id already. */
function idOn(provider: Provider, id: string): string {
  if (provider === 'anthropic' || !/^claude-[\w-]+$/.test(id)) return id;
  const name = familyOf(id);
  const date = /-(\d{8})$/.exec(id)?.[1];
  return PROVIDERS[provider].modelId({ name, ...MODELS[name]?.release, ...(date && { date }) });
}

/** What a session's setup says of its model. */
interface Named {
  model: string;
  provider?: Provider;
  listing?: Listing;
  plainTools?: boolean;
}

function overridesOf(id: string, overrides: ModelOverrides): ModelOverrides[string] {
  return { ...overrides[familyOf(id)], ...overrides[id] };
}

/** Whoever serves it sets its price. Of a model that is not Claude, no limit is known either. */
function plainModel(id: string, overrides: ModelOverrides, provider: Provider): Model {
  return {
    ...findModel(id, {}, provider),
    ...(makerOf(id) !== 'anthropic' && { maker: 'other', contextTokens: Infinity }),
    price: null,
    ...overridesOf(id, overrides),
    plainTools: true,
    takesMarks: false,
    bindsThinking: false,
    efforts: [],
  };
}

/** The model that a new session would use. The settings say whether its tools are plain. */
export function chosenModel(
  { model, provider = 'anthropic' }: Pick<Named, 'model' | 'provider'>,
  overrides: ModelOverrides,
): Model {
  const { plainTools } = overridesOf(idOn(provider, model), overrides);
  return modelOf({ model, provider, plainTools }, overrides);
}

/** The model's other corrections stay. */
export function withPlainTools(overrides: ModelOverrides, id: string, plainTools: boolean): ModelOverrides {
  return { ...overrides, [id]: { ...overrides[id], plainTools } };
}

/** The model that a session's requests go to. Its tools stay as they began, whatever the settings say later. */
export function modelOf(
  { model, provider = 'anthropic', listing, plainTools }: Named,
  overrides: ModelOverrides = {},
): Model {
  if (plainTools) return plainModel(idOn(provider, model), overrides, provider);
  if (!listing) return findModel(idOn(provider, model), overrides, provider);
  const { maker, price } = listing;
  // OpenAI's first computer model truncates a long prompt by itself, so its small window refuses nothing.
  const contextTokens =
    (!model.includes('computer-use-preview') && listing.contextTokens) || NEWEST.contextTokens;
  const traits = { ...UNBOUND, price, contextTokens, ...otherTraits(model, maker, provider) };
  return { id: model, provider, maker, takesMarks: false, ...traits, ...overrides[model], plainTools };
}

/** A model that is not in the table is taken to be like the newest ones, at an unknown price. */
export function findModel(
  id: string,
  overrides: ModelOverrides = {},
  provider: Provider = 'anthropic',
): Model {
  const family = familyOf(id);
  const {
    release: _release,
    needsToolset,
    ...traits
  }: Row = MODELS[family] ?? RETIRED_MODELS[family] ?? NEWEST;
  const hasChoice = traits.computerTool === NEWEST.computerTool && !needsToolset;
  const computerTool = (hasChoice && PROVIDERS[provider].insteadOfToolset) || traits.computerTool;
  const identity = { id, provider, maker: 'anthropic', takesMarks: true } as const;
  return { ...identity, ...traits, computerTool, ...overridesOf(id, overrides), plainTools: undefined };
}

/** Whether our own client can send it a request. */
export function isReachable({ maker, plainTools }: Model): boolean {
  return maker === 'anthropic' || plainTools === true;
}

export function describeComputerTool({ provider, computerTool, plainTools }: Model): string {
  if (plainTools) return 'plain tools';
  const beta = PROVIDERS[provider].computerTools[computerTool];
  return beta ? `${computerTool} with the beta ${beta}` : computerTool;
}
