import type { ReactNode } from 'react';
import type { Remark } from '#shared/conversation';
import { OUTCOMES } from '../sessions/status';

export function Remarks({ remarks }: { remarks: Remark[] }): ReactNode {
  return remarks.map((remark, index) => <RemarkLine key={index} remark={remark} />);
}

function RemarkLine({ remark }: { remark: Remark }): ReactNode {
  switch (remark.type) {
    case 'notice':
      return (
        <p className={`note tone-${remark.level === 'info' ? 'neutral' : remark.level}`}>{remark.text}</p>
      );
    case 'image_lost':
      return (
        <p className="note tone-warning">
          An image is lost, and a placeholder is sent for it. {remark.reason}
        </p>
      );
    case 'run_ended': {
      const { label, tone } = OUTCOMES[remark.outcome];
      return (
        <>
          <p className={`run-end tone-${tone}`}>{label}</p>
          {remark.reason && <p className={`note tone-${tone}`}>{remark.reason}</p>}
        </>
      );
    }
  }
}
