import { create } from 'zustand';
import type { Departure } from '#shared/departures';
import { selectTurn } from '../state/selection';

/** The call of the departure that is open side by side. */
export const useComparing = create<{ call?: string }>(() => ({}));

export function compare({ turn, call }: Departure): void {
  selectTurn(turn);
  useComparing.setState({ call: call.id });
}

export function stopComparing(): void {
  useComparing.setState({ call: undefined });
}
