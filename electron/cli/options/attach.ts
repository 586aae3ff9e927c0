import { Option } from 'commander';
import { type AttachedFile, filesAt } from '../../agent/attachments/attachments';
import { repeatableOption } from './common';

export interface AttachFlags {
  attach?: string[];
  unpinned?: boolean;
  pin?: number[];
}

export function attachOption(): Option {
  return repeatableOption('--attach <image>', 'send this image with the message', String);
}

export function unpinnedOption(): Option {
  return new Option('--unpinned', 'do not pin the attached images');
}

/** `--pin none` means none, not even these. */
export function attachedBy({ attach, unpinned, pin }: AttachFlags): AttachedFile[] {
  return filesAt(attach, !unpinned && pin?.length !== 0);
}
