import { Readers } from '../../../electron/find/readers';
import type { Step } from '../../support/fake-api';
import type { Body } from '../../support/fake-api/script';
import { BACK_TO_BANK, CHECKS, CONFIRM, enter, PAID, REFUSED, SEARCH } from './steps';

const readers = new Readers();

function picturesIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  if ('media_type' in value && 'data' in value) return [String(value.data)];
  return Object.values(value).flatMap(picturesIn);
}

async function textOf(picture: string): Promise<string> {
  const reading = await readers.read(Buffer.from(picture, 'base64'), new AbortController().signal);
  if ('problem' in reading) throw new Error(`A screenshot cannot be read: ${reading.problem}`);
  return reading.lines.flatMap((words) => words.map(({ text }) => text)).join(' ');
}

/** The model of both runs. It keeps nothing between requests, so it knows the code only if a body's pixels show it. */
export async function decide(body: Body): Promise<Step | undefined> {
  const replies = body.messages.filter(({ role }) => role === 'assistant');
  if (replies.length < CHECKS.length) return CHECKS[replies.length];
  if (JSON.stringify(replies.at(-1)).includes('"name":"type"')) return CONFIRM;

  const screens = await Promise.all(picturesIn(body.messages).map(textOf));
  const now = screens.at(-1) ?? '';
  if (now.includes('Payment sent')) return PAID;
  if (now.includes('Payment refused')) return REFUSED;

  const code = /Code (\d{4})/.exec(screens.join('\n'))?.[1];
  if (!code) return SEARCH[replies.length - CHECKS.length];
  return now.includes('Enter the payment code') ? enter(code) : BACK_TO_BANK;
}
