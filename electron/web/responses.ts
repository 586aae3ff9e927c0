import { Readable } from 'node:stream';
import type { Download } from '../service/api';

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  // noVNC draws the cursor and JPEG rectangles from data: addresses.
  "img-src 'self' data:",
  "font-src 'self'",
  "connect-src 'self'",
  "worker-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const HEADERS = {
  'Content-Security-Policy': CONTENT_SECURITY_POLICY,
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
} as const;

export function content(body: Buffer, type: string, caching: string): Response {
  return new Response(body as Uint8Array<ArrayBuffer>, {
    headers: { ...HEADERS, 'Content-Type': type, 'Cache-Control': caching },
  });
}

/** An opaque type, so that an exported page can never open as a page of our origin. */
export function attachment({ name, bytes, open }: Download): Response {
  return new Response(Readable.toWeb(open()) as ReadableStream, {
    headers: {
      ...HEADERS,
      'Content-Type': 'application/octet-stream',
      'Content-Disposition': `attachment; filename="${name}"`,
      'Content-Length': String(bytes),
      'Cache-Control': 'no-store',
    },
  });
}

export function refusal(status: number, reason: string): Response {
  return new Response(`${reason}\n`, {
    status,
    headers: { ...HEADERS, 'Content-Type': 'text/plain; charset=utf-8', 'Cache-Control': 'no-store' },
  });
}
