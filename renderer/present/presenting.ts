import { create } from 'zustand';

export const usePresenting = create<{ isOn: boolean }>(() => ({ isOn: false }));

export function startPresenting(): void {
  usePresenting.setState({ isOn: true });
}

export function stopPresenting(): void {
  usePresenting.setState({ isOn: false });
}
