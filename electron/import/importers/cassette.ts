import { isObject } from '#shared/budget/json';
import { contentOf } from '../../traffic/calls';
import { decode } from '../../traffic/encodings';
import { problem } from '../../traffic/exchange';
import { type Fields, fieldsOf } from '../../traffic/fields';
import type { Importer } from '../reading/source';
import { entriesIn, headersOf, timeOf } from './http';

function isInteraction(value: unknown): boolean {
  return typeof fieldsOf(fieldsOf(value).request).uri === 'string';
}

/** What is not plain text is written as binary, or by Ruby as `base64_string`, and may still be compressed. */
async function bodyOf({ parsed_body: parsed, body, content, headers }: Fields): Promise<unknown> {
  const { string: written, base64_string: base64 } = fieldsOf(body);
  const raw =
    parsed ?? (typeof base64 === 'string' ? Buffer.from(base64, 'base64') : (written ?? body ?? content));
  if (!(raw instanceof Uint8Array)) return raw;
  const bytes = Buffer.from(raw);
  // What cannot be decoded is reported later, as a body that cannot be read.
  return contentOf(await decode(bytes, headersOf(headers).get('content-encoding')).catch(() => bytes));
}

/** Traffic that vcrpy or Ruby's VCR recorded for a test. */
export const cassette: Importer = {
  format: 'VCR cassette',
  recognises: ({ sample }) => sample.some(isInteraction),

  async *read(source) {
    for await (const record of source.records()) {
      if ('problem' in record) {
        yield problem(record.problem);
        continue;
      }
      const { line, value } = record;
      if (!isInteraction(value)) {
        yield problem(`The interaction at line ${line} was skipped: it has no request address.`);
        continue;
      }
      const request = fieldsOf(fieldsOf(value).request);
      const response = fieldsOf(fieldsOf(value).response);
      yield* entriesIn({
        line,
        method: request.method,
        url: request.uri,
        headers: headersOf(request.headers),
        body: await bodyOf(request),
        at: timeOf(headersOf(response.headers).get('date') ?? fieldsOf(value).recorded_at),
        status: isObject(response.status) ? response.status.code : response.status_code,
        answer: await bodyOf(response),
      });
    }
  },
};
