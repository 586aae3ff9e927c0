import './request.css';
import type { ReactNode } from 'react';

/** Stands by each control that would send a scripted session's body to the API. */
export function ScriptedWarning(): ReactNode {
  return <p className="scripted-warning">The live API will refuse this script’s thinking signatures.</p>;
}
