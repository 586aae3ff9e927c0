import { create } from 'zustand';

interface SelectionState {
  /** Null follows the session: its live desktop and its newest turn. */
  turn: number | null;
}

export const useSelection = create<SelectionState>(() => ({ turn: null }));

export function selectTurn(turn: number | null): void {
  useSelection.setState({ turn });
}
