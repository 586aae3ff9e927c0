import type { ReactNode } from 'react';
import type { Remark } from '#shared/conversation';
import { OUTCOMES } from '../sessions/status';
import { Checklist } from '../ui/Checklist';

interface RemarksProps {
  remarks: Remark[];
  /** A failure that is already shown above, and so is not repeated. */
  told?: string;
}

export function Remarks({ remarks, told }: RemarksProps): ReactNode {
  return remarks.map((remark, index) => <RemarkLine key={index} remark={remark} told={told} />);
}

function RemarkLine({ remark, told }: { remark: Remark; told?: string }): ReactNode {
  switch (remark.type) {
    case 'notice':
      return (
        <p className={`note tone-${remark.level === 'info' ? 'neutral' : remark.level}`}>{remark.text}</p>
      );
    case 'image_checked':
      return <Checklist report={remark.report} />;
    case 'image_lost':
      return (
        <p className="note tone-warning">An image is lost ({remark.reason}). A placeholder is sent for it.</p>
      );
    case 'run_ended': {
      const { label, tone } = OUTCOMES[remark.outcome];
      return (
        <>
          <p className={`run-end tone-${tone}`}>{label}</p>
          {remark.reason && remark.reason !== told && <p className={`note tone-${tone}`}>{remark.reason}</p>}
        </>
      );
    }
  }
}
