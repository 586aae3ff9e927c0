import { useMemo } from 'react';
import type { Budget } from '#shared/budget';
import type { Conversation } from '#shared/conversation';
import type { Forecast } from '#shared/forecast';
import { findModel, type Model } from '#shared/models';
import { Preview } from '#shared/preview';
import { useApp } from '../state/app';
import { useLog } from '../state/log';
import { usePreview } from '../state/preview';

/** All that the panel shows, planned once for each change of the log or the slider. */
export interface Plans {
  conversation: Conversation;
  model: Model;
  preview: Preview;
  /** The budget being tried. Absent when the rows show what was sent. */
  whatIf: Budget | undefined;
  /** One for each row. On a live session the last is the next request. */
  shown: Forecast[];
  /** The same turns as they were, or would now be, sent. */
  asSent: Forecast[];
  /** How far the estimates were from reported usage, as a mean share. */
  estimateError: number | undefined;
}

export function usePlans(live: boolean): Plans {
  const conversation = useLog((log) => log.conversation);
  const version = useLog((log) => log.version);
  const modelId = useLog((log) => log.setup?.model);
  const overrides = useApp((app) => app.settings.models);
  const whatIf = usePreview(({ mode, draft }) =>
    mode === 'what-if' ? (draft ?? conversation.budget) : undefined,
  );
  const hasNext = live && modelId !== undefined;

  // The conversation grows in place, and `version` says when.
  const record = useMemo((): Plans => {
    const preview = new Preview(
      conversation,
      findModel(modelId ?? '', overrides),
      hasNext ? Date.now() : undefined,
    );
    const { model, asSent, estimateError } = preview;
    return { conversation, model, preview, whatIf: undefined, shown: asSent, asSent, estimateError };
  }, [conversation, version, modelId, overrides, hasNext]);

  return useMemo(
    (): Plans => (whatIf ? { ...record, whatIf, shown: record.preview.whatIf(whatIf) } : record),
    [record, whatIf],
  );
}
