import { type Curve, type RangeCurve, traceCurve } from '#shared/forecast/cost-curve';
import { Preview } from '#shared/forecast/preview';
import { Conversation } from '#shared/log/conversation';
import type { SessionEvent } from '#shared/log/events';
import type { Budget, Keep } from '#shared/log/options';
import type { Model, ModelOverrides } from '#shared/models/models';
import { type Advice, advise } from './advice';
import { findHump, type Hump } from './hump';

type Job = Generator<Answer | undefined>;

let preview: Preview | undefined;
/** A new question takes the place of the last one of its type, which is never resumed. */
const jobs = new Map<Answer['type'], Job>();
/** Each step is a task of its own, so that questions are heard between steps. A timer would be throttled. */
const pacer = new MessageChannel();
let stepping = false;
let paused = false;

function* answering<Found>(search: Generator<Found | undefined>, wrap: (found: Found) => Answer): Job {
  for (const found of search) yield found === undefined ? undefined : wrap(found);
}

function curveJob(session: Preview, budget: Budget): Job {
  return answering(traceCurve(session, budget), (curve) => ({
    type: 'curve',
    curve,
    hump: findHump(session, budget, curve),
  }));
}

function take(question: Question): void {
  if (question.type === 'pause') paused = question.paused;
  else if (question.type === 'log') {
    const conversation = (question.from > 0 && preview?.conversation) || new Conversation();
    for (const event of question.events) conversation.apply(event);
    preview = new Preview(conversation, question.model, { overrides: question.overrides });
    jobs.clear();
  } else if (preview && question.type === 'curve') {
    jobs.set('curve', curveJob(preview, question.budget));
  } else if (preview && question.type === 'range') {
    const { budget, least } = question;
    jobs.set(
      'range',
      answering(traceCurve(preview, budget, least), (curve) => ({ type: 'range', range: { least, curve } })),
    );
  } else if (preview && question.type === 'advice') {
    const search = advise(preview, question.budget, question.rival);
    jobs.set(
      'advice',
      answering(search, (advice) => ({ type: 'advice', advice })),
    );
  }
}

/** The jobs take turns: the one that has just run goes to the back. */
function step(): void {
  const [first] = jobs;
  stepping = first !== undefined && !paused;
  if (!first || paused) return;
  const [type, job] = first;
  jobs.delete(type);
  pacer.port2.postMessage(null);
  const { done, value } = job.next();
  if (!done) jobs.set(type, job);
  if (value) postMessage(value);
}

pacer.port1.onmessage = step;

addEventListener('message', ({ data }: MessageEvent<Question>) => {
  take(data);
  if (!stepping) pacer.port2.postMessage(null);
  stepping = true;
});

export type Question =
  /** The log from event `from` on. At 0 it replaces the log that the worker has. */
  | { type: 'log'; from: number; events: SessionEvent[]; model: Model; overrides: ModelOverrides }
  | { type: 'pause'; paused: boolean }
  | { type: 'curve'; budget: Budget }
  | { type: 'range'; budget: Budget; least: number }
  | { type: 'advice'; budget: Budget; rival: Keep };

export type Answer =
  | { type: 'curve'; curve: Curve; hump: Hump | undefined }
  | { type: 'range'; range: RangeCurve }
  | { type: 'advice'; advice: Advice };
