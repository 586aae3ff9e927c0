import { z } from 'zod';

// What bash and the editor accept. The computer tool's `Action` is in calls.ts.

export const EDITOR_NAME = 'str_replace_based_edit_tool';
export const BASH_TIMEOUT_SECONDS = 120;

export const BashInput = z
  .object({
    command: z.string().nullish().describe('The command line to run.'),
    restart: z.boolean().nullish().describe('True to start a new shell. No command is then needed.'),
  })
  .refine(({ command, restart }) => command || restart, 'expected a command, or restart: true')
  .refine(({ command }) => !command?.includes('\0'), 'a command cannot hold a NUL character');

const Path = z
  .string()
  .startsWith('/', 'expected an absolute path, such as /home/user/notes.txt')
  .describe('An absolute path, such as /home/user/notes.txt.');

export const EditorInput = z.discriminatedUnion('command', [
  z
    .object({
      command: z.literal('view'),
      path: Path,
      view_range: z
        .tuple([z.int(), z.int()])
        .nullish()
        .describe('[first line, last line], counted from 1. A last line of -1 is the end.'),
    })
    .describe('Shows a text file with line numbers, an image file as a picture, or what a folder holds.'),
  z
    .object({ command: z.literal('create'), path: Path, file_text: z.string().describe('The whole text.') })
    .describe('Writes a file, in place of any that is there.'),
  z
    .object({
      command: z.literal('str_replace'),
      path: Path,
      old_str: z.string().min(1).describe('Text that occurs exactly once, with its white space.'),
      new_str: z.string().nullish().describe('What takes its place. Leave it out to delete the text.'),
    })
    .describe('Replaces one piece of a file.'),
  z
    .object({
      command: z.literal('insert'),
      path: Path,
      insert_line: z.int().min(0).describe('The line to insert after. 0 is the start of the file.'),
      insert_text: z.string().describe('The lines to insert.'),
    })
    .describe('Adds lines to a file.'),
]);
