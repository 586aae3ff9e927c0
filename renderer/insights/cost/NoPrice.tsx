import { type ReactNode, useState } from 'react';
import { PriceDialog } from '../../context/PriceDialog';
import { Empty } from '../../ui/PaneState';

export function NoPrice({ model }: { model: string }): ReactNode {
  const [entering, setEntering] = useState(false);
  return (
    <>
      <Empty
        title={`No price is known for ${model}`}
        action={{ label: 'Enter one to compare costs', run: () => setEntering(true) }}
      />
      {entering && <PriceDialog model={model} onClose={() => setEntering(false)} />}
    </>
  );
}
