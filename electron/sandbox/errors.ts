import { describeReport, type ImageReport } from '#shared/desktop/image-check';
import { messageOf } from '#shared/errors';

/** Trouble with the engine or the container. It ends a run, and its message is shown as it is. */
export class SandboxError extends Error {}

/** Every session that uses the default image would fail alike. */
export class BuildFailed extends SandboxError {}

/** The sandbox works, but declined one request: an unknown key name, say, or a missing file. */
export class RefusedError extends Error {}

export function connectionLost(cause: unknown): SandboxError {
  return new SandboxError(
    `The sandbox stopped answering: ${messageOf(cause)}. Check that its engine is running, then continue the session: its history is kept.`,
    { cause },
  );
}

function explain(report: ImageReport): string {
  const [only, ...others] = report.checks;
  if (only && others.length === 0) return only.message;
  return `The image ${describeReport(report)} Fix what the checklist names, then try again.`;
}

export class ImageCheckFailed extends SandboxError {
  constructor(readonly report: ImageReport) {
    super(explain(report));
  }
}

/**
 * What to do about a failure that is not the task's fault: `wait` until there is room, `retry` on a new desktop,
 * or `give_up`, since every run would fail alike.
 */
export type Remedy = 'wait' | 'retry' | 'give_up';

/** The engine let a run down, whatever its task. */
export class EngineTrouble extends SandboxError {
  constructor(
    readonly remedy: Remedy,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A cluster builds no image, so it must be given one. */
export function requireImage({ cluster }: { cluster?: object }, image: string | undefined): void {
  if (!cluster || image) return;
  throw new EngineTrouble(
    'give_up',
    'A cluster needs an image that it can pull. Push ours as docs/kubernetes.md shows, and name it with --image or in Settings.',
  );
}

/** The engine's trouble that led to an error, however often it has been wrapped since. */
export function troubleBehind(error: unknown): EngineTrouble | undefined {
  if (error instanceof EngineTrouble) return error;
  return error instanceof Error ? troubleBehind(error.cause) : undefined;
}
