import type { Settings } from '#shared/app/settings';
import { BINDING_BETA } from '#shared/budget/thinking';
import { InputError } from '#shared/errors';
import type { Draft } from '#shared/log/events';
import { NO_IMAGES_NOTE, NUMBER_AT, PLACEHOLDER } from '#shared/log/fixed-texts';
import { thinkingFor } from '#shared/models/declarations';
import { chosenModel, type Effort, type Model } from '#shared/models/models';
import { fitToTier } from '#shared/models/vision';
import type { Reach } from '#shared/network/reach';
import { systemPrompt } from './prompts';
import { toolsFor } from './tools';

const MAX_TOKENS = 16_000;

function outputConfigFor(model: Model, effort: Effort | null): Record<string, unknown> {
  if (effort === null || model.efforts.length === 0) return {};
  if (model.efforts.includes(effort)) return { output_config: { effort } };
  throw new InputError(
    `${model.id} has no "${effort}" effort. Choose one of ${model.efforts.join(', ')} in Settings.`,
  );
}

export function createSetup(settings: Settings & Reach): Draft<'setup'> {
  const model = chosenModel(settings, settings.models);
  const view = fitToTier(settings.size, model.imageTier);
  const tools = toolsFor(settings).map((tool) => tool.declare(model, view));
  return {
    type: 'setup',
    model: model.id,
    ...(model.provider !== 'anthropic' && { provider: model.provider }),
    ...(model.plainTools && { plainTools: true }),
    maxTokens: Math.min(MAX_TOKENS, model.maxOutputTokens),
    betas: [...tools.flatMap(({ beta }) => beta ?? []), ...(model.bindsThinking ? [BINDING_BETA] : [])],
    options: model.plainTools
      ? {}
      : { thinking: thinkingFor(model), ...outputConfigFor(model, settings.effort) },
    tools: tools.map(({ definition }) => definition),
    system: systemPrompt(settings, view),
    noImagesNote: NO_IMAGES_NOTE,
    placeholder: PLACEHOLDER,
    ...(settings.recall && { numberAt: NUMBER_AT }),
    view,
  };
}
