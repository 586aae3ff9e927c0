import { create } from 'zustand';
import { useLog } from '../state/log';

interface FindState {
  isOpen: boolean;
  /** It outlasts the pane, and goes along to the next session. */
  text: string;
}

export const useFind = create<FindState>(() => ({ isOpen: false, text: '' }));

let opener: Element | null = null;

export function openFind(): void {
  if (!useFind.getState().isOpen) opener = document.activeElement;
  useFind.setState({ isOpen: true });
  document.querySelector<HTMLInputElement>('.find [type="search"]')?.select();
}

export function closeFind(): void {
  useFind.setState({ isOpen: false });
  if (opener instanceof HTMLElement) opener.focus();
}

// Nobody has asked for the next session's pictures to be read.
useLog.subscribe(({ session }, before) => {
  if (session !== before.session) useFind.setState({ isOpen: false });
});
