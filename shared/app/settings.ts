import { z } from 'zod';
import { NO_REQUIREMENTS, Requirements } from '../desktop/image-check';
import { Packages } from '../desktop/packages';
import { InputError } from '../errors';
import type { Size } from '../geometry';
import { Budget, DEFAULT_BUDGET } from '../log/options';
import { DEFAULT_RULES, Rules } from '../log/rules';
import { BaseUrl } from '../models/base-url';
import { DEFAULT_MODEL, Effort, ModelOverrides } from '../models/models';
import { Provider } from '../models/providers';

export const SCREEN_LIMITS = {
  min: { width: 640, height: 480 },
  max: { width: 3840, height: 2160 },
} as const;

/** How long a finished session keeps its desktop. */
export const IDLE_MINUTES = 15;

const { min, max } = SCREEN_LIMITS;
const ScreenSize = z.object({
  width: z.int().min(min.width).max(max.width),
  height: z.int().min(min.height).max(max.height),
});

/** It becomes part of a host name. */
const Region = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z0-9-]*$/, 'A region has only letters, digits and hyphens, such as us-east-1.');

/** Where desktops run. `docker` stands for Podman too. */
export const EngineKind = z.enum(['docker', 'kubernetes']);
export type EngineKind = z.infer<typeof EngineKind>;

export const ENGINE_NAMES: Record<EngineKind, string> = { docker: 'Docker', kubernetes: 'Kubernetes' };

/** It becomes part of a URL. */
export const Namespace = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)?$/,
    'A namespace has up to 63 letters, digits and inner hyphens, such as team-a.',
  );

/** A pin names an image of one session, so it is no setting. */
const Defaults = Budget.omit({ pins: true }).extend(Rules.shape);

export const Settings = Defaults.extend({
  provider: Provider,
  /** For the provider `anthropic`: a gateway or a local server to use in its place. */
  baseUrl: BaseUrl,
  /** Whether that server gets the API key. */
  sendKey: z.boolean(),
  /** For a key of Anthropic's that belongs to no one workspace. It becomes a header. */
  workspaceId: z
    .string()
    .trim()
    .regex(/^[\w-]*$/, 'A Workspace ID has only letters, digits and underscores, and starts with wrkspc_.'),
  /** These three are empty to leave them to the environment. */
  bedrockRegion: Region,
  vertexRegion: Region,
  vertexProject: z.string().trim(),
  model: z.string().trim().min(1),
  /** Null leaves it to the model. */
  effort: Effort.nullable(),
  size: ScreenSize,
  /** Added to our own system prompt. */
  systemPrompt: z.string(),
  network: z.boolean(),
  models: ModelOverrides,
  /** Empty for the image that we build. */
  image: z.string().trim(),
  requires: Requirements,
  /** Debian packages that every new session's image gets. */
  packages: Packages,
  /** Empty to find the engine as Docker's client does. */
  dockerHost: z.string().trim(),
  engine: EngineKind,
  /** Empty for that of the kubeconfig's context. */
  namespace: Namespace,
  /** Empty for the kubeconfig's current context. */
  kubeContext: z.string().trim(),
});
export type Settings = z.infer<typeof Settings>;

export const DEFAULT_SETTINGS: Settings = {
  provider: 'anthropic',
  baseUrl: '',
  sendKey: true,
  workspaceId: '',
  bedrockRegion: '',
  vertexRegion: '',
  vertexProject: '',
  model: DEFAULT_MODEL,
  effort: null,
  size: { width: 1280, height: 800 },
  systemPrompt: '',
  ...DEFAULT_BUDGET,
  network: true,
  ...DEFAULT_RULES,
  models: {},
  image: '',
  packages: [],
  requires: NO_REQUIREMENTS,
  dockerHost: '',
  engine: 'docker',
  namespace: '',
  kubeContext: '',
};

export function parseScreenSize(input: string, origin: string): Size {
  const [, width, height] = /^\s*(\d+)\s*[x×]\s*(\d+)\s*$/i.exec(input) ?? [];
  const parsed = ScreenSize.safeParse({ width: Number(width), height: Number(height) });
  if (parsed.success) return parsed.data;
  throw new InputError(
    `${origin} is ${JSON.stringify(input)}. Give a size such as 1280x800, ` +
      `from ${min.width}x${min.height} to ${max.width}x${max.height}.`,
  );
}

export function parseNamespace(input: string, origin: string): string {
  const parsed = Namespace.safeParse(input);
  if (parsed.success) return parsed.data;
  throw new InputError(`${origin} is ${JSON.stringify(input)}. ${parsed.error.issues[0]?.message}`);
}
