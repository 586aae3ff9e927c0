import { z } from 'zod';

export const Provider = z.enum(['anthropic', 'bedrock', 'vertex']);
export type Provider = z.infer<typeof Provider>;
