import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that goes when the test ends. */
export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'afterimage-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The path of a new file that holds `content`. */
export function saved(content, name = 'log') {
  const path = join(tempFolder(), name);
  writeFileSync(path, content);
  return path;
}
