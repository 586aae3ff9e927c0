import type { Preview } from './preview';

/** What another agent's requests show, in words. */
export interface Finding {
  /** Completes "This agent …", as in "keeps the last 2 images". */
  policy: string;
  /** The same as a whole sentence, with what else is known of how it prunes. */
  headline: string;
  /** The turns whose request edited what the one before had sent. */
  cacheBreaks: number[];
  /** In dollars: from reported usage where the log has it. Null without a price. */
  cost: number | null;
  /** The same number of images, sent our way and with our cache marks. */
  costWithOurMarks: number | null;
  /** Sentences on the cache breaks and the two costs. */
  details: string[];
  /** Sentences on what went wrong in the run, such as base64 in text. */
  alerts: string[];
  /** Sentences on what the log cannot tell, and what is assumed instead. */
  caveats: string[];
}

export declare function findingOf(preview: Preview): Finding;
