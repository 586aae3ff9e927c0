import { z } from 'zod';
import { formatBytes, formatCount } from '../format';

export interface SizeLimits {
  bytes: number;
  /** Folders and links count as files. */
  files: number;
}

/** For all that is copied into one session. */
export const COPY_LIMITS: SizeLimits = { bytes: 500_000_000, files: 20_000 };
/** For a folder or a profile that is saved from a desktop. */
export const SAVE_LIMITS: SizeLimits = { bytes: 1_000_000_000, files: 50_000 };

export function describeSizeLimits({ bytes, files }: SizeLimits): string {
  return `${formatBytes(bytes)} in ${formatCount(files)} files`;
}

export function exceeds(size: SizeLimits, limits: SizeLimits): boolean {
  return size.bytes > limits.bytes || size.files > limits.files;
}

export function tooMuchToCopy(name: string): string {
  return `With ${name}, the copies are over the limit of ${describeSizeLimits(COPY_LIMITS)}. Copy less, such as a project without its node_modules and .git.`;
}

/** It is part of a file's name, on any system. */
export const ProfileName = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w -]{0,59}(?<! )$/,
    'A profile’s name is up to 60 letters (A to Z), digits, spaces, dashes and underscores. Choose another.',
  );

/** A saved home folder. */
export interface Profile {
  name: string;
  /** Changes each time that the name is saved. */
  version: string;
  bytes: number;
  savedAt: number;
}

export interface SavedFolder {
  files: number;
  bytes: number;
  /** What was left out: links, and names that are not safe here. */
  skipped: string[];
}

const SKIPPED_SHOWN = 5;

export function describeSkipped(skipped: string[]): string {
  const more = skipped.length - SKIPPED_SHOWN;
  const names = skipped.slice(0, SKIPPED_SHOWN).map((name) => JSON.stringify(name));
  return `Left out, as links or for their names: ${names.join(', ')}${more > 0 ? ` and ${formatCount(more)} more` : ''}.`;
}
