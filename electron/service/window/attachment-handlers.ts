import type { Handlers } from '#shared/app/contract';
import type { ImageUploads } from './image-uploads';

type AttachmentMethod = keyof Handlers & `${string}Attachment`;

/** Takes in the images that a message is going to have. */
export function attachmentHandlers(uploads: ImageUploads): Pick<Handlers, AttachmentMethod> {
  return {
    async appendAttachment({ upload, name, base64 }) {
      await uploads.append(upload, name, Buffer.from(base64, 'base64'));
    },
    finishAttachment: ({ upload, name }) => uploads.finish(upload, name),
    async removeAttachment({ upload }) {
      await uploads.remove(upload);
    },
  };
}
