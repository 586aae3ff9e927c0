import { DEFAULT_SETTINGS, type Settings } from '#shared/app/settings';
import { formatSize } from '#shared/geometry';
import type { Conversation } from '#shared/log/conversation';
import type { Draft, ModelChoice } from '#shared/log/events';
import { createSetup } from '../../agent/setup';
import type { Home } from '../../store/home';
import { loadSettings } from '../../store/settings';

// A desktop that was opened with no task gets its model only with the task.

/** What was picked for this desktop, and did not just come from the settings. */
export function choiceOf({ model, provider }: Settings, saved: Settings): ModelChoice {
  return { ...(model !== saved.model && { model }), ...(provider !== saved.provider && { provider }) };
}

/** The setup of the next request that goes to a model. Until one has gone, it follows the settings. */
export async function setupToSend({ header, run, next }: Conversation, home: Home): Promise<Draft<'setup'>> {
  const { setup } = next.envelope;
  if (!run.awaitsTask && !run.isTaskNew) return setup;
  const { size } = run.sandbox ?? DEFAULT_SETTINGS;
  const fresh = createSetup(await loadSettings(home, { ...header?.noTask, ...run.rules, size }));
  // The prompt describes the desktop as it was opened, with the user's addition of that time.
  return { ...fresh, system: setup.system.replace(formatSize(setup.view), formatSize(fresh.view)) };
}
