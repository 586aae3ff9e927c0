import { z } from 'zod';
import { readHostRule } from '../network/hosts';
import { Packages } from './packages';

const MAX_COMMAND_LENGTH = 30_000;

export function filledText(most: number): z.ZodString {
  return z.string().max(most).regex(/\S/, 'is empty. Fill it in');
}

function withoutNul(most: number): z.ZodString {
  return filledText(most).refine((text) => !text.includes('\0'), 'holds a NUL character. Remove it');
}

export const ShellCommand = withoutNul(MAX_COMMAND_LENGTH);
const Path = withoutNul(4096);
const Host = filledText(300).superRefine((input, context) => {
  const rule = readHostRule(input);
  if ('advice' in rule) context.addIssue(`cannot be allowed. ${rule.advice}`);
});

/** What a session starts from, besides its task. Flags, task files and the window all come to this. */
export const Start = z
  .object({
    attach: z.array(Path).describe('Images that go with the instructions.'),
    copy: z.array(Path).describe("Files and folders to copy into the desktop's home folder."),
    open: z.array(withoutNul(8000)).describe('Pages to open in Firefox: addresses, or copied files.'),
    setup: z.array(ShellCommand).describe('Bash commands that run in the desktop before the first request.'),
    forward: z
      .array(z.int().min(1).max(65_535))
      .describe('Ports of your localhost that the desktop reaches.'),
    allow: z.array(Host).describe('The only hosts that the desktop reaches.'),
    packages: Packages.describe('Debian packages to add to the image.'),
    profile: filledText(100).describe('The saved home folder to start from.'),
  })
  .partial();
export type Start = z.infer<typeof Start>;

type OneOrMore = { [Name in keyof Start]: Start[Name] | NonNullable<Start[Name]>[number] };

/** Lists are joined, and a later profile wins. What is empty is left out. */
export function joinStarts(first: OneOrMore, second: Start): Start {
  const entries = Start.keyof().options.flatMap((name) => {
    const value =
      name === 'profile' ? (second.profile ?? first.profile) : [first[name] ?? [], second[name] ?? []].flat();
    return value?.length ? [[name, value]] : [];
  });
  return Object.fromEntries(entries);
}
