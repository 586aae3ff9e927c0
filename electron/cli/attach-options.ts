import { Option } from 'commander';
import { type AttachedFile, filesAt } from '../agent/attachments/attachments';

export interface AttachFlags {
  attach?: string[];
  unpinned?: boolean;
  pin?: number[];
}

export function attachOption(): Option {
  return new Option('--attach <image>', 'send this image with the message; can be repeated').argParser(
    (path, earlier: string[] = []) => [...earlier, path],
  );
}

export function unpinnedOption(): Option {
  return new Option('--unpinned', 'do not pin the attached images');
}

/** `--pin none` means none, not even these. */
export function attachedBy({ attach, unpinned, pin }: AttachFlags): AttachedFile[] {
  return filesAt(attach, !unpinned && pin?.length !== 0);
}
