import { useMemo } from 'react';
import type { Budget } from '#shared/budget';
import type { Conversation } from '#shared/conversation';
import { type Forecast, forecast } from '#shared/forecast';
import { findModel, type Model } from '#shared/models';
import { planAsSent, planSession, planTurn } from '#shared/plan';
import { useApp } from '../state/app';
import { useLog } from '../state/log';
import { usePreview } from '../state/preview';

/** All that the panel shows, planned once for each change of the log or the slider. */
export interface Plans {
  conversation: Conversation;
  model: Model;
  /** The budget being tried. Absent when the rows show what was sent. */
  whatIf: Budget | undefined;
  /** One for each row. On a live session the last is the next request. */
  shown: Forecast[];
  /** The same turns as they were, or would now be, sent. */
  asSent: Forecast[];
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
    const model = findModel(modelId ?? '', overrides);
    const plans = planSession(conversation, model);
    if (hasNext) plans.push(planAsSent(conversation, conversation.next, model));
    const asSent = forecast(plans, model);
    return { conversation, model, whatIf: undefined, shown: asSent, asSent };
  }, [conversation, version, modelId, overrides, hasNext]);

  return useMemo((): Plans => {
    if (!whatIf) return record;
    const plans = record.asSent.map(({ turn }) => planTurn(record.conversation, turn, whatIf, record.model));
    return { ...record, whatIf, shown: forecast(plans, record.model) };
  }, [record, whatIf]);
}
