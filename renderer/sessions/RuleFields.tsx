import './rule-fields.css';
import type { ReactNode } from 'react';
import { AGENT_LIMITS, type Rules } from '#shared/log/rules';
import { LimitFields } from '../settings/LimitFields';
import { Fold } from '../ui/forms/Fold';
import { Field, NumberInput, Switch } from '../ui/forms/fields';
import { SystemPromptField } from './fields';

interface RuleFieldsProps {
  rules: Rules;
  onChange(changes: Partial<Rules>): void;
  systemPrompt: string;
  onSystemPrompt(text: string): void;
}

/** The rules that few sessions change, folded away. */
export function RuleFields({ rules, onChange, systemPrompt, onSystemPrompt }: RuleFieldsProps): ReactNode {
  // A condition that is kept from before would otherwise be judged, and paid for, unseen.
  const startsOpen = rules.judge !== '';
  return (
    <Fold
      title="Prompt, judge and limits"
      chosen={systemPrompt.trim() ? ['an added prompt'] : []}
      startsOpen={startsOpen}
    >
      <SystemPromptField
        hint="For this session. It starts as the one in Settings."
        text={systemPrompt}
        onText={onSystemPrompt}
      />
      <div className="judge-fields">
        <Field label="Judge condition" hint="A separate model call checks it at the end.">
          {(control) => (
            <input
              {...control}
              placeholder="What must be true when it is done?"
              value={rules.judge}
              onChange={(event) => onChange({ judge: event.target.value })}
            />
          )}
        </Field>
        <Field label="Judge every" hint="Turns. 0 is the end only.">
          {(control) => (
            <NumberInput
              {...control}
              min={0}
              disabled={rules.judge.trim() === ''}
              initial={rules.judgeEvery}
              onChange={(judgeEvery) => onChange({ judgeEvery })}
            />
          )}
        </Field>
      </div>
      <Switch
        label="Child agents"
        hint={`Claude may hand work to ${AGENT_LIMITS.atOnce} agents at once. They count towards the limits.`}
        on={rules.agents}
        onChange={(agents) => onChange({ agents })}
      />
      <LimitFields limits={rules} onChange={onChange} />
    </Fold>
  );
}
