import { z } from 'zod';

const Names = z.array(z.string().min(1)).default([]);

/** What the user needs an image to have, beyond what we do. */
export const Requirements = z.strictObject({ programs: Names, modules: Names, files: Names });
export type Requirements = z.infer<typeof Requirements>;

export const ImageReport = z.object({
  image: z.string(),
  passed: z.boolean(),
  checks: z.array(z.object({ tag: z.string(), passed: z.boolean(), message: z.string() })),
});
export type ImageReport = z.infer<typeof ImageReport>;
