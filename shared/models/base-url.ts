import { z } from 'zod';
import { InputError } from '../errors';

/** What is used of the class, which every runtime of ours has. */
declare const URL: {
  parse(
    text: string,
  ): Record<'protocol' | 'origin' | 'pathname' | 'username' | 'password' | 'search' | 'hash', string> | null;
};

const EXAMPLE = 'such as http://localhost:8080';

/** The SDK adds `/v1/messages` itself, and servers' manuals often give the address with it. */
export function withoutRoute(address: string): string {
  return address.trim().replace(/(?:\/v1(?:\/messages)?)?\/*$/i, '');
}

/** It never repeats the address, which may hold a password. */
function mistakeIn(address: string): string | undefined {
  const url = /^https?:\/\//i.test(address) ? URL.parse(address) : null;
  if (!url) return `The base URL is not an http or https address. Give one ${EXAMPLE}.`;
  if (url.username || url.password)
    return 'The base URL holds a name or password. Take it out, and give the server’s key as the API key.';
  if (/[?#]/.test(address)) return `The base URL has a ? or # in it. Give only the address, ${EXAMPLE}.`;
  if (/\/(?:chat\/completions|responses)\/*$/i.test(url.pathname))
    return 'The base URL is that of OpenAI’s API. Give the address at which the server speaks the Messages API.';
  return undefined;
}

/** Empty for Anthropic's own API. */
export const BaseUrl = z
  .string()
  .trim()
  .superRefine((address, context) => {
    const mistake = address && mistakeIn(address);
    if (mistake) context.addIssue(mistake);
  })
  .overwrite((address) => {
    const url = mistakeIn(address) ? null : URL.parse(address);
    return url ? url.origin + withoutRoute(url.pathname) : address;
  });

export function parseBaseUrl(input: string): string {
  const mistake = mistakeIn(input.trim());
  if (mistake) throw new InputError(mistake);
  return BaseUrl.parse(input);
}

/** Who gets the key, for the settings and `doctor` to say. */
export function describeKeyRoute(baseUrl: string, sendsKey: boolean): string {
  const { origin = 'that server' } = URL.parse(baseUrl) ?? {};
  if (!sendsKey) return `No key is sent to ${origin}.`;
  const isExposed = /^http:\/\/(?!(?:localhost|127(?:\.\d+){3}|\[::1\])(?::|$))/.test(origin);
  return `The API key is sent to ${origin}${isExposed ? ', unencrypted' : ''}.`;
}
