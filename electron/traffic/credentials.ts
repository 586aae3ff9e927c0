import { isObject } from '#shared/budget/json';

const MASK = '[redacted]';
const CREDENTIAL =
  /auth(?!or$)|(?:api|access|private)[-_]?key|token$|secret|password|cookie|credential|^key$/i;
const HEADERS = /headers$/i;
const PLAIN_HEADER = /^(?:anthropic-(?:beta|version)|content-type)$/i;
/** What the model reads. A field in there may have any name. */
const PROMPT =
  /^(?:messages|input|contents|system(?:_?instruction)?|input_examples|parameters|(?:input|response|parameters)?_?(?:json)?_?schema)$/i;
const ADDRESS = /^(?:image|file|server|base)_url$|^api_base$|^file_?uri$/i;
const WEB_ADDRESS = /^(https?:\/\/)(?:[^/?#]*@)?([^?#]*)/i;

/**
 * Changes the strings in a body that are credentials, or addresses that may hold one, and tells `onFound` of each.
 * Every other string goes through `onText`.
 */
export function withoutCredentials(
  body: unknown,
  onText: (text: string) => string,
  onFound: () => void,
): unknown {
  function clean(text: string, isSecret: boolean, isAddress: boolean): string {
    const kept = isSecret && text ? MASK : (isAddress && WEB_ADDRESS.exec(text)?.slice(1).join('')) || text;
    if (kept !== text) onFound();
    return onText(kept);
  }

  function walk(value: unknown, name: string, isPrompt: boolean, isSecret: boolean): unknown {
    if (typeof value === 'string') return clean(value, isSecret, ADDRESS.test(name));
    if (Array.isArray(value)) return value.map((item) => walk(item, name, isPrompt, isSecret));
    if (!isObject(value)) return value;
    const fields = Object.entries(value).map(([key, item]) => {
      const isAddress = key === 'url' && (value.type === 'url' || ADDRESS.test(name) || !isPrompt);
      const hides = !isPrompt && (CREDENTIAL.test(key) || (HEADERS.test(name) && !PLAIN_HEADER.test(key)));
      if (isAddress && typeof item === 'string') return [key, clean(item, isSecret, true)];
      return [key, walk(item, key, isPrompt || PROMPT.test(key), isSecret || hides)];
    });
    return Object.fromEntries(fields);
  }

  return walk(body, '', false, false);
}
