/** What one of `doctor`'s checks found. */
export interface Finding {
  /** Only `failed` makes the command fail. */
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  message: string;
  /** For `--json`. */
  details?: object;
}
