import '../stage/stage.css';
import './present.css';
import './caption.css';
import './model-view.css';
import './playback/transport.css';
import './results/results.css';
import '../insights/insights.css';
import './small-screen.css';
import { type ReactNode, useDeferredValue, useEffect, useRef, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import type { Conversation } from '#shared/log/conversation';
import type { Setup } from '#shared/log/events';
import { screenshotSeen } from '#shared/plan/plan';
import { useRelatedRuns } from '../compare/related';
import { TurnImages } from '../context/turn-images/TurnImages';
import { type Plans, usePlans } from '../context/usePlans';
import { imageUrl } from '../host';
import { CostTab } from '../insights/cost/CostTab';
import { Approval } from '../stage/Approval';
import { useApp } from '../state/app';
import { isLive } from '../state/commands';
import { useConversation } from '../state/log';
import { Boundary } from '../ui/PaneState';
import { Caption } from './Caption';
import { Keys, playbackShortcuts, type Shortcut, windowShortcuts } from './Keys';
import { ModelView } from './ModelView';
import { Transport } from './playback/Transport';
import { usePlayback } from './playback/usePlayback';
import { holdFullScreen, stopPresenting } from './presenting';
import { BudgetAtScale } from './results/AtScale';
import { TwoRuns } from './results/TwoRuns';
import { Screen } from './Screen';

const VIEWS = ['The run', 'Cost by N', 'Compare'] as const;
type View = (typeof VIEWS)[number];

function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}

export function Present({ session }: { session: SessionListing }): ReactNode {
  const playback = usePlayback(session);
  const plans = usePlans(isLive(session));
  const [likeliest, ...related] = useRelatedRuns(session);
  const views = VIEWS.filter((each) => each !== 'Compare' || likeliest);
  const [chosen, choose] = useState<View>('The run');
  // An action is approved only where it can be seen.
  const view = session.awaiting || !views.includes(chosen) ? 'The run' : chosen;
  const switching: Shortcut = {
    caps: [],
    label: 'View',
    keys: Object.fromEntries(views.map((each, index) => [index + 1, () => choose(each)])),
  };
  const shortcuts = [...(view === 'Compare' ? [] : playbackShortcuts(session, playback)), switching];
  usePreload(session.id, playback.turn);
  useEffect(() => holdFullScreen(stopPresenting), []);
  return (
    <section
      ref={takeFocus}
      className={plans.whatIf ? 'present imagined' : 'present'}
      aria-label="Presentation"
      tabIndex={-1}
    >
      <TitleBar session={session} turn={playback.turn}>
        <nav className="present-views" aria-label="Views">
          {views.map((each, index) => (
            <button
              key={each}
              type="button"
              aria-label={each}
              aria-pressed={each === view}
              aria-keyshortcuts={`${index + 1}`}
              onClick={() => choose(each)}
            >
              <kbd>{index + 1}</kbd>
              {each}
            </button>
          ))}
        </nav>
      </TitleBar>
      {view === 'The run' && (
        <>
          <Screen session={session} playback={playback} />
          <div className="present-story">
            <Caption session={session} playback={playback} />
            <Approval session={session} showsKeys />
          </div>
        </>
      )}
      {view === 'Cost by N' && <Costs session={session} plans={plans} />}
      {view === 'Compare' && likeliest ? (
        <TwoRuns session={session} related={[likeliest, ...related]} />
      ) : (
        <>
          <ModelView session={session} plans={plans} />
          {view === 'The run' && <TurnImages session={session} plans={plans} />}
          <BudgetAtScale session={session} plans={plans} />
        </>
      )}
      <div className="present-controls">
        {view !== 'Compare' && <Transport playback={playback} rows={plans.asSent} />}
        <Keys shortcuts={[...shortcuts, ...windowShortcuts()]} />
      </div>
    </section>
  );
}

function Costs({ session, plans }: { session: SessionListing; plans: Plans }): ReactNode {
  const unhurried = useDeferredValue(plans);
  return (
    <section className="present-costs" aria-label="Cost by N">
      <h2>What one run costs, for each N</h2>
      <div className="insights-panel">
        <Boundary name="The chart">
          <CostTab session={session} plans={unhurried} />
        </Boundary>
      </div>
    </section>
  );
}

/** The model of the turn that is shown, and never the Claude model that only stands in for it in the figures. */
function driverOf({ replay, scripted, model }: SessionListing, setup: Setup | undefined): string {
  if (replay) return 'No model is asked';
  if (scripted) return 'Scripted model';
  if (setup?.standsInFor === undefined) return setup?.model ?? model;
  return `${setup.standsInFor ?? 'Unnamed model'}, with figures for Claude`;
}

interface TitleBarProps {
  session: SessionListing;
  turn: number;
  children: ReactNode;
}

function TitleBar({ session, turn, children }: TitleBarProps): ReactNode {
  const setup = useConversation().turns[turn - 1]?.envelope.setup;
  // The window's banners are out of sight, and a frozen picture must not pass for a live one.
  const trouble = useApp(({ link, alert }) => (link === 'lost' ? 'The link is lost. Reconnecting…' : alert));
  return (
    <div className="present-title">
      <h1 className="truncated">{session.title}</h1>
      {trouble && (
        <span className="badge truncated tone-error" role="alert">
          {trouble}
        </span>
      )}
      <span className="badge truncated tone-neutral">{driverOf(session, setup)}</span>
      {children}
      <button type="button" className="button" onClick={stopPresenting}>
        Leave
      </button>
    </div>
  );
}

const NEIGHBOURS = [1, 2, -1];
/** Shorter than a turn at the top speed, and longer than a drag or a held key stays on one. */
const DELAY_MS = 60;

function picturesOf(session: string, conversation: Conversation, number: number): string[] {
  const request = conversation.turns[number - 1]?.request;
  const image = request && screenshotSeen(conversation, request)?.image;
  if (!image || image.absence) return [];
  return [imageUrl(session, image.ref.id, 'full')];
}

function preload(url: string): HTMLImageElement {
  const image = new Image();
  image.src = url;
  // A picture that cannot be read is reported when its turn comes.
  image.decode().catch(() => undefined);
  return image;
}

/** Has the screens around `turn` decoded before they are due, so that picture and click change together. */
function usePreload(session: string, turn: number): void {
  const conversation = useConversation();
  // The browser keeps a picture at hand only while something refers to it.
  const held = useRef<HTMLImageElement[]>([]);
  useEffect(() => {
    const timer = setTimeout(() => {
      held.current = NEIGHBOURS.flatMap((by) => picturesOf(session, conversation, turn + by)).map(preload);
    }, DELAY_MS);
    return () => clearTimeout(timer);
  }, [session, conversation, turn]);
}
