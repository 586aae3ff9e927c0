import './header.css';
import type { ReactNode } from 'react';

interface PageHeaderProps {
  title: string;
  hint: string;
  /** The page's buttons. */
  children?: ReactNode;
}

/** Gives a page the same top as a session has. */
export function PageHeader({ title, hint, children }: PageHeaderProps): ReactNode {
  return (
    <header className="header">
      <div className="header-title">
        <h1>{title}</h1>
        <p className="hint truncated">{hint}</p>
      </div>
      {children}
    </header>
  );
}
