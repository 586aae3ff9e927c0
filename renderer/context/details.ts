import { create } from 'zustand';

/** Whether the rows and the totals also show reasoning, the cached share, and reported and exact figures. */
export const useDetails = create<boolean>(() => false);
