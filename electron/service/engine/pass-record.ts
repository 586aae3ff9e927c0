import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Requirements } from '#shared/desktop/image-check';
import { checksFor } from '../../sandbox/image/check-list';
import { checkCommand } from '../../sandbox/image/check-script';
import { writeAtomically } from '../../store/files';
import type { Home } from '../../store/home';

/** Whether an image has passed, kept as an empty file so that it outlasts a command-line run. */
export class PassRecord {
  readonly #path: string;

  /** Named by the whole command, so that a change to our own checks asks again too. */
  constructor(home: Home, imageId: string, requires: Requirements) {
    const asked = JSON.stringify([imageId, checkCommand(checksFor(requires))]);
    this.#path = join(home.root, 'passed-checks', createHash('sha256').update(asked).digest('hex'));
  }

  get passed(): boolean {
    return existsSync(this.#path);
  }

  save(passed: boolean): Promise<void> {
    return passed ? writeAtomically(this.#path, '') : rm(this.#path, { force: true });
  }
}
