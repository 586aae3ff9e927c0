import type { Task } from '#shared/sweeps/tasks';
import { ApiError, isAccountTrouble } from '../../claude/api-errors';
import {
  BuildFailed,
  ImageCheckFailed,
  type Remedy,
  SandboxError,
  troubleBehind,
} from '../../sandbox/errors';
import { isPassing } from '../../store/files';

/** How a sweep bears with what is not a task's fault. */
export const PERSISTENCE = {
  /** The wait before each new try of a run. */
  retryDelaysMs: [2000, 10_000],
  /** How often a sweep that found no room looks for more. */
  roomEveryMs: 15_000,
  /** How long it does so with no run going on. */
  roomForMs: 3_600_000,
};

/** `later` is for a failure that has had its retries already. Undefined means that the task is at fault. */
export function remedyFor(cause: unknown, task: Task): Remedy | 'later' | undefined {
  const remedy = troubleBehind(cause)?.remedy;
  if (remedy) return remedy;
  // A task's own packages make an image that no other task needs.
  if (cause instanceof BuildFailed) return task.packages ? 'later' : 'give_up';
  if (cause instanceof ImageCheckFailed || isAccountTrouble(cause)) return 'give_up';
  if (cause instanceof SandboxError || isPassing(cause)) return 'retry';
  return cause instanceof ApiError ? 'later' : undefined;
}
