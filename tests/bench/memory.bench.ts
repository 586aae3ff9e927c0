import { formatCount } from '#shared/format';
import { ensureImage } from '../support/docker';
import { bundleSubject, measure, type Scenario } from './memory/measure';
import { needDocker } from './needs';
import { median, type Result } from './report';

const MOST_KB_A_STEP = 20;
const MOST_RSS_MB = 300;

const SCENARIOS: Record<string, Scenario> = {
  'One agent': { steps: [100, 1000] },
  'Four children': { steps: [20, 80], children: 4 },
  'Eager baseline': { steps: [20, 120], eager: true },
};

async function resultsOf(name: string, scenario: Scenario): Promise<Result[]> {
  const { steps, children, eager } = scenario;
  const [first, last] = await measure(scenario);
  // Counting distinct screenshots, not steps, means that a repeated one cannot flatter the result.
  const kb = (last.retained - first.retained) / (last.screenshots.length - first.screenshots.length) / 1e3;
  const rssMb = last.peakRss / 1e6;
  return [
    {
      name: `${name}: distinct screenshots`,
      value: `${formatCount(last.screenshots.length)} of ${(median(last.screenshots) / 1e6).toFixed(2)} MB`,
    },
    {
      name: `${name}: retained a step, ${steps.map(formatCount).join(' to ')}`,
      value: `${kb.toLocaleString('en-US', { maximumFractionDigits: 1 })} kB`,
      target: eager ? undefined : { text: `at most ${MOST_KB_A_STEP} kB`, met: kb <= MOST_KB_A_STEP },
    },
    {
      name: `${name}: peak RSS`,
      value: `${Math.round(rssMb)} MB (${Math.round(first.peakRss / 1e6)} MB by step ${steps[0]})`,
      target:
        eager || children ? undefined : { text: `at most ${MOST_RSS_MB} MB`, met: rssMb <= MOST_RSS_MB },
    },
  ];
}

/**
 * The service and loop run in a Node process of their own, without Electron, and the fake API in another.
 * Only the two readings force a collection, so the peak includes garbage: mostly dead frames and request bodies.
 */
export default async function memory(): Promise<Result[]> {
  await needDocker();
  await ensureImage();
  await bundleSubject();
  // Each has a process of its own and none is timed, so they can run side by side.
  const results = await Promise.all(Object.entries(SCENARIOS).map(([name, each]) => resultsOf(name, each)));
  return results.flat();
}
