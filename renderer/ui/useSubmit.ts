import { type KeyboardEvent, type SyntheticEvent, useState } from 'react';
import { messageOf } from '#shared/errors';

interface Submission {
  submit(event: SyntheticEvent): Promise<void>;
  busy: boolean;
  problem: string | undefined;
}

/** Runs a form's work once at a time. A failure leaves the form as it is, and says why. */
export function useSubmit(work: () => Promise<void>): Submission {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();

  async function submit(event: SyntheticEvent): Promise<void> {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    setProblem(undefined);
    await work().catch((error: unknown) => setProblem(messageOf(error)));
    setBusy(false);
  }

  return { submit, busy, problem };
}

/** Shift+Enter breaks the line, and an Enter that confirms an input method's text is not ours. */
export function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
