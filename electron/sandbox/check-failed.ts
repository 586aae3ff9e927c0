import type { ImageReport } from '#shared/image-check';
import { SandboxError } from './errors';

export class ImageCheckFailed extends SandboxError {
  constructor(readonly report: ImageReport) {
    super(`The image ${report.image} failed its check. Fix what the checklist names, then try again.`);
  }
}
