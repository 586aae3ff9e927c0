/** The user's input was wrong or unreadable. The message names the cause and the next step. */
export class InputError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
