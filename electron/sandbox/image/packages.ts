import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageSet } from '#shared/desktop/packages';
import { InputError } from '#shared/errors';
import { BuildFailed, SandboxError } from '../errors';

// An image with extra Debian packages is one more layer on another image.

export interface BaseImage {
  name: string;
  /** It changes with the image's content, which a name such as `latest` does not. */
  id: string;
}

const IMAGE_REFERENCE = /^\w[\w./:@-]*$/;
const UNKNOWN_PACKAGE =
  /E: (?:Unable to locate package ([a-z0-9+.-]+)|Package '([^']+)' has no installation candidate)/;
const NO_APT = /apt-get: (?:command )?not found/;
const WOULD_REMOVE = /E: Packages need to be removed/;

/** Names are checked here too, since a session's log may come from anywhere. */
export function dockerfileFor({ name, id }: BaseImage, packages: string[]): string {
  if (![name, id].every((reference) => IMAGE_REFERENCE.test(reference)))
    throw new InputError(`${JSON.stringify(name)} is not the name of an image. Correct it, and try again.`);
  return [
    `# On ${id}`,
    `FROM ${name}`,
    'USER root',
    // Or a mirror that is out of reach would pass for an unknown package.
    'RUN apt-get update -o APT::Update::Error-Mode=any \\',
    ' && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends --no-remove \\',
    // With a terminal, dpkg prints a line for every 5% of its database.
    '      -o Dpkg::Use-Pty=0 \\',
    // Without Pattern-Only, apt takes an unknown name with a dot for a regular expression.
    `      -o APT::Cmd::Pattern-Only=true ${packageSet(packages).join(' ')} \\`,
    ' && rm -rf /var/lib/apt/lists/*',
    'USER 1000:1000',
    '',
  ].join('\n');
}

/** Lends `use` a build context that holds only this Dockerfile. */
export async function withContext<Result>(
  dockerfile: string,
  use: (contextDir: string) => Promise<Result>,
): Promise<Result> {
  const contextDir = await mkdtemp(join(tmpdir(), 'afterimage-build-'));
  try {
    await writeFile(join(contextDir, 'Dockerfile'), dockerfile);
    return await use(contextDir);
  } finally {
    await rm(contextDir, { recursive: true });
  }
}

/** A failure that is this list's fault is no `BuildFailed`, so a sweep goes on to its other tasks. */
export function explainFailure(error: unknown, output: string[], base: string): unknown {
  if (!(error instanceof BuildFailed)) return error;
  const refusal = (message: string): SandboxError => new SandboxError(message, { cause: error });
  const unknown = output.flatMap((line) => UNKNOWN_PACKAGE.exec(line)?.slice(1).filter(Boolean) ?? []);
  if (unknown.length > 0)
    return refusal(
      `Debian has no package named ${[...new Set(unknown)].join(' or ')} for this image. Look the name up at packages.debian.org, correct it, and start a new session.`,
    );
  if (output.some((line) => NO_APT.test(line)))
    return refusal(
      `The image ${base} has no apt-get, so Debian packages cannot be added to it. Install the programs in its own Dockerfile, and name no packages.`,
    );
  if (output.some((line) => WOULD_REMOVE.test(line)))
    return refusal('One of the extra packages conflicts with a package that the image has. Leave it out.');
  return error;
}
