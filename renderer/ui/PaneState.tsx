import './pane-state.css';
import type { ReactNode } from 'react';
import { Icon, type IconName } from './Icon';

interface StateProps {
  title: string;
  /** Why, or what to do next. */
  children?: ReactNode;
  action?: { label: string; run(): void };
}

export function Empty({ icon = 'empty', ...state }: StateProps & { icon?: IconName }): ReactNode {
  return (
    <div className="pane-state tone-neutral">
      <Icon name={icon} />
      <Words {...state} />
    </div>
  );
}

export function Failure(state: StateProps): ReactNode {
  return (
    <div className="pane-state tone-error" role="alert">
      <Icon name="warning" />
      <Words {...state} />
    </div>
  );
}

export function Loading({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="pane-state loading" aria-live="polite">
      <span className="spinner" />
      <p>{children}</p>
    </div>
  );
}

function Words({ title, children, action }: StateProps): ReactNode {
  return (
    <>
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action && (
        <button type="button" className="button" onClick={() => action.run()}>
          {action.label}
        </button>
      )}
    </>
  );
}
