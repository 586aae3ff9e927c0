import { type ReactNode, useState } from 'react';
import type { Forecast } from '#shared/forecast/forecast';
import { NumberText } from '../../ui/forms/NumberField';
import { EditDialog } from './EditDialog';
import { nameEdits, REPEATS, setChanges, useChanges, useQuestion } from './question';

/** Shows what the question changes beside N, and how often it is asked. */
export function EditBar({ session, record }: { session: string; record: Forecast }): ReactNode {
  const [isEditing, setEditing] = useState(false);
  const repeat = useQuestion((question) => question.repeat);
  const { pins, edits } = useChanges(session);
  const pinned = pins && (pins.length > 0 ? `pin #${pins.join(', ')}` : 'no pins');
  const changed = [pinned ?? [], nameEdits(edits)].flat().join(' · ');
  return (
    <div className="ask-edits">
      <button type="button" className="button small" onClick={() => setEditing(true)}>
        Edit…
      </button>
      <p className={changed ? 'truncated' : 'hint truncated'} title={changed}>
        {changed || 'Pins, prompt, model…'}
      </p>
      {changed && (
        <button type="button" className="link" onClick={() => setChanges(session, undefined)}>
          Undo
        </button>
      )}
      <span className="hint" aria-hidden="true">
        Repeat
      </span>
      <NumberText
        aria-label="Repeat"
        title="How many times each N is asked"
        required
        kind={REPEATS}
        text={repeat}
        onText={(text) => useQuestion.setState({ repeat: text })}
      />
      {isEditing && <EditDialog session={session} record={record} onClose={() => setEditing(false)} />}
    </div>
  );
}
