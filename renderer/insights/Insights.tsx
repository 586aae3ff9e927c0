import './insights.css';
import { type ComponentType, type KeyboardEvent, memo, type ReactNode, useId, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import type { Plans } from '../context/usePlans';
import { isExport } from '../host';
import { remember, remembered } from '../state/preferences';
import { Boundary } from '../ui/PaneState';
import { AskTab } from './ask/AskTab';
import { CostTab } from './cost/CostTab';
import { MapTab } from './map/MapTab';
import { RequestTab } from './request/RequestTab';
import { TokensTab } from './tokens/TokensTab';

interface InsightsProps {
  session: SessionListing;
  plans: Plans;
}

interface TabProps extends InsightsProps {
  /** Enlarges the panel if it is too low to show a result. */
  makeRoom(): void;
}

interface Tab {
  name: string;
  Content: ComponentType<TabProps>;
}

const TABS: [Tab, ...Tab[]] = [
  { name: 'Cost by N', Content: CostTab },
  { name: 'Map', Content: MapTab },
  { name: 'Tokens', Content: TokensTab },
  // These need the service.
  ...(isExport
    ? []
    : [
        { name: 'Request', Content: RequestTab },
        { name: 'Ask again', Content: AskTab },
      ]),
];

/** In pixels: a tab's controls, and a card with its screenshot and its action. */
const ROOM_FOR_RESULTS = 300;

function rememberedTab(): Tab {
  return TABS.find(({ name }) => name === remembered('tab')) ?? TABS[0];
}

/** The tabs beside the rows. Only the open one is mounted, so the others cost nothing. */
export const Insights = memo(function Insights({ session, plans }: InsightsProps): ReactNode {
  const id = useId();
  const [open, setOpen] = useState(rememberedTab);
  const [enlarged, setEnlarged] = useState(false);
  const idOf = (tab: Tab): string => `${id}-${TABS.indexOf(tab)}`;

  function choose(tab: Tab): void {
    remember('tab', tab.name);
    setOpen(tab);
  }

  function makeRoom(): void {
    if ((document.getElementById(id)?.clientHeight ?? 0) < ROOM_FOR_RESULTS) setEnlarged(true);
  }

  function walk(event: KeyboardEvent): void {
    const at = TABS.indexOf(open);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % TABS.length, Home: 0, End: -1 }[event.key];
    const tab = to === undefined ? undefined : TABS.at(to);
    if (!tab) return;
    event.preventDefault();
    choose(tab);
    document.getElementById(idOf(tab))?.focus();
  }

  return (
    <div className={enlarged ? 'insights enlarged' : 'insights'}>
      <div className="insights-bar">
        <div role="tablist" aria-label="Insights" onKeyDown={walk}>
          {TABS.map((tab) => (
            <button
              key={tab.name}
              id={idOf(tab)}
              type="button"
              role="tab"
              aria-selected={tab === open}
              aria-controls={id}
              tabIndex={tab === open ? 0 : -1}
              onClick={() => choose(tab)}
            >
              {tab.name}
            </button>
          ))}
        </div>
        <EnlargeButton enlarged={enlarged} onChange={setEnlarged} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div id={id} className="insights-panel" tabIndex={0} role="tabpanel" aria-labelledby={idOf(open)}>
        <Boundary key={open.name} name="This tab">
          <open.Content session={session} plans={plans} makeRoom={makeRoom} />
        </Boundary>
      </div>
    </div>
  );
});

interface EnlargeButtonProps {
  enlarged: boolean;
  onChange(enlarged: boolean): void;
}

function EnlargeButton({ enlarged, onChange }: EnlargeButtonProps): ReactNode {
  return (
    <button
      type="button"
      className="insights-enlarge"
      aria-label="Enlarge"
      aria-pressed={enlarged}
      title={enlarged ? 'Bring back the desktop and the transcript' : 'Enlarge'}
      onClick={() => onChange(!enlarged)}
    >
      <svg viewBox="0 0 14 14" aria-hidden="true">
        <path d={enlarged ? 'M13 1 8 6m0-4v4h4M1 13l5-5M2 8h4v4' : 'm8 6 5-5M9 1h4v4M6 8l-5 5m0-4v4h4'} />
      </svg>
    </button>
  );
}
