import { z } from 'zod';

/** Any text that can be a program's argument. */
export const RequiredName = z
  .string()
  .min(1, 'A name cannot be empty.')
  .max(4096, 'A name can have at most 4,096 characters.')
  .refine((name) => !name.includes('\0'), 'A name cannot hold a NUL character.');
const Names = z.array(RequiredName).default([]);

/** What the user needs an image to have, beyond what we do. */
export const Requirements = z.strictObject({ programs: Names, modules: Names, files: Names });
export type Requirements = z.infer<typeof Requirements>;

export const NO_REQUIREMENTS: Requirements = { programs: [], modules: [], files: [] };

/** The message says what was found, or what is wrong and how to fix it. */
export const CheckResult = z.object({ tag: z.string(), passed: z.boolean(), message: z.string() });
export type CheckResult = z.infer<typeof CheckResult>;

export const ImageReport = z.object({
  image: z.string(),
  passed: z.boolean(),
  checks: z.array(CheckResult),
});
export type ImageReport = z.infer<typeof ImageReport>;

export function describeReport({ image, passed, checks }: ImageReport): string {
  if (passed) return `${image} passed all ${checks.length} checks.`;
  if (checks.length === 1) return `${image} failed its check.`;
  return `${image} failed ${checks.filter((check) => !check.passed).length} of ${checks.length} checks.`;
}
