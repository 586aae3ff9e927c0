import type { ReactNode } from 'react';

const EXAMPLE = `instructions: Write "hello" into hello.txt in Documents.
check: grep -q hello ~/Documents/hello.txt`;

export function NoSweeps(): ReactNode {
  return (
    <section className="sweep no-sweeps">
      <h2>No sweeps yet</h2>
      <ol>
        <li>
          Describe a task, and how to tell that it is done, in <code>task.yaml</code>.<pre>{EXAMPLE}</pre>
        </li>
        <li>
          Run it at each N. Every run gets a fresh desktop.
          <pre>afterimage run --tasks task.yaml --keep 1,3,all --repeat 3</pre>
        </li>
        <li>Success and cost for each N appear here as the runs end.</li>
      </ol>
    </section>
  );
}
