const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Resolves at the first request to quit, so that there is time to clean up. A second one kills as usual. */
export function interruption(): Promise<void> {
  return new Promise((resolve) => {
    const onSignal = (): void => {
      // npm and the terminal may each pass on the same Ctrl+C.
      setTimeout(() => {
        for (const signal of SIGNALS) process.off(signal, onSignal);
      }, 500).unref();
      resolve();
    };
    for (const signal of SIGNALS) process.on(signal, onSignal);
  });
}
