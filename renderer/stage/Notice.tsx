import type { ReactNode } from 'react';

interface NoticeProps {
  kind: 'empty' | 'loading' | 'error';
  title: string;
  children?: ReactNode;
}

const GLYPHS = { empty: 'M16 15h16', loading: 'M16 15h0M24 15h0M32 15h0', error: 'M24 8v8M24 22h0' };

/** Stands where the desktop would be. */
export function Notice({ kind, title, children }: NoticeProps): ReactNode {
  return (
    <div className={kind === 'error' ? 'stage-notice tone-error' : 'stage-notice tone-neutral'}>
      <svg viewBox="0 0 48 40" aria-hidden="true">
        <rect x="2" y="2" width="44" height="27" rx="4" />
        <path d="M24 29v8M16 37h16" />
        <path d={GLYPHS[kind]} className={kind === 'loading' ? 'glyph pulsing' : 'glyph'} />
      </svg>
      <h2>{title}</h2>
      {children}
    </div>
  );
}
