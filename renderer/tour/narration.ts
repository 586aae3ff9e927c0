import { countOf } from '#shared/budget/selection';
import { fateOf } from '#shared/find/fate';
import { findBargain } from '#shared/forecast/bargain';
import type { Preview } from '#shared/forecast/preview';
import { formatBytes, formatCount, formatSum, plural } from '#shared/format';
import { type Budget, formatKeep } from '#shared/log/options';
import { STORY } from '#shared/log/samples';
import { imageCount } from '#shared/log/transcript';
import { formatRange, withKeep } from '#shared/plan/least';

// What the tour says has happened. Every figure is read from the open session's log and plans.

/** What the window shows now. */
export interface View {
  preview: Preview;
  /** The selected turn, or else the last. */
  turn: number;
  /** Where the slider stands. */
  budget: Budget;
  /** In dollars: what the run that forgot cost. */
  failedCost?: number | null;
}

export function describeTurn({ preview, turn, budget }: View): string {
  const plan = preview.whatIf(budget)[turn - 1];
  if (!plan) return '';
  const [images, sent] = [imageCount(plan.turn), countOf(plan.sent)];
  const elided = images === sent ? 'none' : formatCount(images - sent);
  return `Turn ${turn} has ${plural(images, 'screenshot')} behind it: ${formatCount(sent)} **sent** to the model, and ${elided} **elided**, which means left out. The model sees only what is sent.`;
}

export function describeSlider({ preview, turn, budget }: View): string {
  const [plan, record] = [preview.whatIf(budget)[turn - 1], preview.asSent[turn - 1]];
  if (!plan || !record) return '';
  const images = `${formatCount(countOf(plan.sent))} of ${plural(imageCount(plan.turn), 'screenshot')}`;
  const before =
    plan.bytes === record.bytes
      ? ''
      : ` instead of ${formatBytes(record.bytes)} at N = ${formatKeep(record.budget.keep)}`;
  return `At N = ${formatKeep(budget.keep)}, turn ${turn} sends ${images}, in ${formatBytes(plan.bytes)}${before}. A lower N makes each request smaller, and the agent’s memory shorter.`;
}

export function describeLoss({ preview: { conversation, asSent } }: View): string {
  const entry = conversation.history.image(STORY.image);
  const gone = entry && fateOf(entry, asSent).gone;
  if (!gone) return '';
  return `Image ${STORY.image} had been elided since turn ${gone.since}, so the model no longer had the ${STORY.factName}, ${STORY.fact}. It guessed, and the bank refused the payment.`;
}

export function describePin({ preview }: View): string {
  const plan = preview.whatIf({ ...preview.conversation.budget, pins: [STORY.image] })[STORY.turn - 1];
  if (!plan) return '';
  return `With the pin, turn ${STORY.turn} still sends ${plural(countOf(plan.sent), 'screenshot')}, and image ${STORY.image} is one of them. A second run went on from there, with that pin.`;
}

/** The fork's inherited turns count, so that whole runs are compared. */
function costUnder(preview: Preview, budget: Budget): number | null {
  return preview.fromTurnOne(preview.whatIf(budget));
}

function costOfAll(preview: Preview): number | null {
  return costUnder(preview, withKeep(preview.conversation.budget, 'all'));
}

export function describeFixCost({ preview, failedCost }: View): string {
  const [pinned, all] = [preview.fromTurnOne(preview.asSent), costOfAll(preview)];
  if (pinned === null || all === null || failedCost == null) return 'This time the invoice is paid.';
  const lesson = all < pinned ? ', which wins on a short run, as repeated input is discounted' : '';
  return `This time the invoice is paid. From turn 1, this run costs a simulated ${formatSum(pinned)}, against ${formatSum(failedCost)} for the failure at N = ${STORY.keep} and ${formatSum(all)} for sending All${lesson}.`;
}

export function describeLongRun({ preview }: View): string {
  const { budget } = preview.conversation;
  const lesson = 'The best N is the cheapest one that still gets the task right.';
  const [own, all] = [preview.total(), costOfAll(preview)];
  if (own === null || all === null) return lesson;
  const bargain = [...findBargain(preview, budget)].at(-1);
  const range = bargain
    ? `, and eliding in batches (${formatRange(bargain.budget)} images) ${formatSum(own - bargain.saving)}`
    : '';
  return `Over ${plural(preview.asSent.length, 'turn')} the screenshots pile up: sending All costs a simulated ${formatSum(all)}, N = ${formatRange(budget)} costs ${formatSum(own)}${range}. ${lesson}`;
}
