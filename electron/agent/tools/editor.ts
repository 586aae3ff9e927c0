import type { z } from 'zod';
import type { ToolCall } from '#shared/log/content';
import { declareEditor } from '#shared/models/declarations';
import { EDITOR_NAME, EditorInput } from '#shared/tools/inputs';
import { RefusedError } from '../../sandbox/errors';
import { insertAfter, replaceOnce, truncate, viewEdit, viewLines } from './text-edits';
import {
  reportingRefusals,
  type Tool,
  type ToolContext,
  ToolError,
  type ToolOutput,
  validInput,
} from './tool';
import { viewImage } from './view-image';

async function useOnText(
  input: z.infer<typeof EditorInput>,
  { sandbox: { helper }, signal }: ToolContext,
): Promise<ToolOutput> {
  const { path } = input;
  if (input.command === 'create') {
    await helper.call('write', { path, text: input.file_text }, signal);
    return { text: `Wrote ${path}.` };
  }

  const found = await helper.call('read', { path }, signal);
  if (found.kind === 'folder') {
    if (input.command !== 'view') throw new ToolError(`${path} is a folder. Give the path of a file.`);
    const listing = [`${path}, two levels deep and without hidden entries:`, ...found.entries].join('\n');
    return { text: truncate(listing, 'View a folder further down.') };
  }
  if (input.command === 'view') return { text: viewLines(found.text, input.view_range ?? undefined) };

  const edit =
    input.command === 'insert'
      ? insertAfter(found.text, input.insert_line, input.insert_text)
      : replaceOnce(found.text, input.old_str, input.new_str ?? '');
  await helper.call('write', { path, text: edit.text }, signal);
  return { text: `Edited ${path}:\n${viewEdit(edit)}` };
}

/** A file that the helper will not read as text may be an image, whatever its name. */
async function run(call: ToolCall, context: ToolContext): Promise<ToolOutput> {
  const input = validInput(EditorInput.safeParse(call.input));
  try {
    return await useOnText(input, context);
  } catch (error) {
    const picture =
      input.command === 'view' && error instanceof RefusedError && (await viewImage(input.path, context));
    if (picture) return picture;
    throw error;
  }
}

export const editor: Tool = {
  name: EDITOR_NAME,
  declare: declareEditor,
  run: reportingRefusals(run),
};
