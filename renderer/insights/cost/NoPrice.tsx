import { type ReactNode, useState } from 'react';
import { PriceDialog } from '../../context/PriceDialog';

export function NoPrice({ model }: { model: string }): ReactNode {
  const [entering, setEntering] = useState(false);
  return (
    <>
      <div className="empty">
        <p>
          No price is known for {model}.{' '}
          <button type="button" className="link" onClick={() => setEntering(true)}>
            Enter one to compare costs
          </button>
        </p>
      </div>
      {entering && <PriceDialog model={model} onClose={() => setEntering(false)} />}
    </>
  );
}
