import { z } from 'zod';
import { InputError } from '../errors';

export const Provider = z.enum(['anthropic', 'bedrock', 'vertex']);
export type Provider = z.infer<typeof Provider>;
export type Cloud = Exclude<Provider, 'anthropic'>;

export const ANTHROPIC_URL = 'https://api.anthropic.com';

/** Each version of the computer tool, with the beta that it needs. */
const COMPUTER_TOOLS = {
  computer_toolset_20260801: undefined,
  computer_20251124: 'computer-use-2025-11-24',
  computer_20250124: 'computer-use-2025-01-24',
} as const;

/** What a provider's id for a model is made of. */
interface Release {
  name: string;
  date?: string;
  /** Bedrock's own suffix, on the one undated model that has it. */
  revision?: string;
}

interface ProviderTraits {
  name: string;
  maxBodyBytes: number;
  /** Kept free of the body limit, for the version and betas that the SDK moves from headers into the body. */
  reservedBytes: number;
  /** Of one image, as base64. */
  maxImageBytes: number;
  computerTools: typeof COMPUTER_TOOLS;
  /** Declared in place of the toolset, for the models that take both. */
  insteadOfToolset?: keyof typeof COMPUTER_TOOLS;
  modelId(release: Release): string;
}

export const PROVIDERS: Record<Provider, ProviderTraits> = {
  anthropic: {
    name: 'Anthropic',
    maxBodyBytes: 128_000_000,
    reservedBytes: 0,
    maxImageBytes: 10_000_000,
    computerTools: COMPUTER_TOOLS,
    modelId: ({ name }) => name,
  },
  bedrock: {
    name: 'Amazon Bedrock',
    maxBodyBytes: 20_000_000,
    reservedBytes: 1000,
    maxImageBytes: 5_000_000,
    computerTools: COMPUTER_TOOLS,
    // Accounts of which models take the toolset there disagree. All agree on this version.
    insteadOfToolset: 'computer_20251124',
    modelId: ({ name, date, revision = '' }) =>
      `global.anthropic.${name}${date ? `-${date}-v1:0` : revision}`,
  },
  vertex: {
    name: 'Vertex AI',
    maxBodyBytes: 30_000_000,
    reservedBytes: 1000,
    maxImageBytes: 5_000_000,
    computerTools: COMPUTER_TOOLS,
    modelId: ({ name, date }) => (date ? `${name}@${date}` : name),
  },
};

/** What the environment offers a cloud's SDK. It names credentials and never holds one. */
export interface CloudAccess {
  /** Null leaves only the identity of a machine in that cloud. */
  credentials: string | null;
  /** These two apply where the settings are empty. */
  region: string;
  project?: string;
}

export interface KeyStatus {
  /** Where the key in use came from, or `provider` for a cloud, which needs none, or `server` for one that is tried without. The key itself never leaves the main process. */
  source: 'environment' | 'keyring' | 'memory' | 'provider' | 'server' | null;
  /** Whether a key that is typed in may outlive this launch. A keyring is not tried until it is needed. */
  canStore: boolean;
  /** Anthropic's `source`, whichever provider is chosen. */
  anthropic?: KeyStatus['source'];
  /** The variable that holds Anthropic's key. */
  variable?: string;
  /** Where a key that was typed in is held, even if the variable wins over it. */
  typed?: 'keyring' | 'memory';
  /** The origin in ANTHROPIC_BASE_URL, which wins over the settings. */
  serverFromEnvironment?: string;
  clouds?: Record<Cloud, CloudAccess>;
}

export const NO_KEY = "There is no API key. Set ANTHROPIC_API_KEY, or enter a key in the app's Settings.";

export const SIGN_IN: Record<Cloud, string> = {
  bedrock:
    'Run `aws configure` or `aws sso login`, or set AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.',
  vertex: 'Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS.',
};

export function parseProvider(input: string, origin: string): Provider {
  const parsed = Provider.safeParse(input.trim().toLowerCase());
  if (parsed.success) return parsed.data;
  throw new InputError(
    `${origin} is ${JSON.stringify(input)}. Choose one of ${Provider.options.join(', ')}.`,
  );
}
