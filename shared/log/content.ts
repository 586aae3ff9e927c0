import { z } from 'zod';

export const Count = z.int().nonnegative();

/** Ranges of images or of blocks, as a log holds them. */
export const Selection = z.array(z.tuple([z.int().positive(), z.int().positive()]));

export const ImageId = z.string().regex(/^[0-9a-f]{64}$/);

/** Stands for an image everywhere but on disk and on the wire. The id is the file's SHA-256. */
export const ImageRef = z.object({
  id: ImageId,
  bytes: z.int().nonnegative(),
  width: z.int().positive(),
  height: z.int().positive(),
  mediaType: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
});
export type ImageRef = z.infer<typeof ImageRef>;

export const Text = z.object({ type: z.literal('text'), text: z.string() });
export type Text = z.infer<typeof Text>;

/** Why another agent's log has no pixels for an image. `source` is the URL, file or placeholder that it has. */
export const Absence = z.object({
  reason: z.enum(['snipped', 'url', 'file', 'missing', 'oversized', 'elided']),
  source: z.string().optional(),
});
export type Absence = z.infer<typeof Absence>;

/** How closely a request asks OpenAI's or Google's model to look at an image. */
export const Detail = z.enum(['low', 'medium', 'high', 'ultra_high', 'original']);
export type Detail = z.infer<typeof Detail>;

export const Image = z.object({
  type: z.literal('image'),
  /**
   * Only a screenshot shows the screen as it then was. A recall is an earlier image, shown again. An attachment
   * came with a message, and a file is one that the editor viewed.
   */
  kind: z.enum(['screenshot', 'zoom', 'diff', 'recall', 'attachment', 'file']),
  ref: ImageRef,
  /** On an attachment: its file's name, the text that the model gets just before it, and whether it came pinned. */
  name: z.string().optional(),
  caption: z.string().optional(),
  pinned: z.boolean().optional(),
  /** On a recall: the number of the image that it repeats. */
  recalls: z.int().positive().optional(),
  /**
   * How a screenshot differs from the one before: in words, and as a small picture unless nothing
   * changed. It is always recorded, so that sending it can be previewed exactly.
   */
  change: z.object({ text: z.string(), ref: ImageRef.optional() }).optional(),
  /** An earlier screenshot that differs by only a caret or a clock. It counts screenshots alone, from 1. */
  resembles: z.int().positive().optional(),
  /** With this, `ref` is a blank picture of an assumed size. */
  absence: Absence.optional(),
  detail: Detail.optional(),
});
export type Image = z.infer<typeof Image>;

/** A block of a kind that we do not know. It is echoed as it came. */
export const Other = z.object({ type: z.literal('other'), block: z.looseObject({ type: z.string() }) });
export type Other = z.infer<typeof Other>;

/** What a user message or a tool result is made of. */
export const Part = z.discriminatedUnion('type', [Text, Image, Other]);
export type Part = z.infer<typeof Part>;

export const ToolCall = z.object({
  type: z.literal('tool_use'),
  id: z.string(),
  name: z.string(),
  input: z.unknown(),
  toolset_name: z.string().optional(),
});
export type ToolCall = z.infer<typeof ToolCall>;

export const ReplyBlock = z.discriminatedUnion('type', [
  Text,
  ToolCall,
  z.object({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
  z.object({ type: z.literal('redacted_thinking'), data: z.string() }),
  Other,
]);
export type ReplyBlock = z.infer<typeof ReplyBlock>;

export function text(value: string): Text {
  return { type: 'text', text: value };
}

export function textOf(blocks: (Part | ReplyBlock)[]): string {
  return blocks.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
}

export function isAttachment(part: Part): part is Image {
  return part.type === 'image' && part.kind === 'attachment';
}

/** Puts each image's caption just before it. */
export function withCaptions(parts: Part[]): Part[] {
  return parts.flatMap((part): Part[] =>
    part.type === 'image' && part.caption ? [text(part.caption), part] : [part],
  );
}

/** Puts what changed just before each screenshot that records it. */
export function withChanges(parts: Part[]): Part[] {
  return parts.flatMap((part): Part[] => {
    if (part.type !== 'image' || !part.change) return [part];
    const { ref } = part.change;
    return [text(part.change.text), ...(ref ? [{ type: 'image', kind: 'diff', ref } as const] : []), part];
  });
}
