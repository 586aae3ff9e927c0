import type { ImageVariant } from './contract';

/** Where Electron serves the app. */
export const DESKTOP_SCHEME = 'afterimage';
export const DESKTOP_ORIGIN = `${DESKTOP_SCHEME}://app`;

/** Labels a port on its way from the page, through the preload, to the main process. */
export const PORT_MESSAGE = 'afterimage:port';

/** A WebSocket offers this subprotocol and then the token, as a page cannot set its headers. */
export const SOCKET_PROTOCOL = 'afterimage';

/** The channel that carries the contract. */
export const SERVICE_PATH = '/service';
export const VIEWER_PREFIX = '/viewer/';
export const IMAGE_PREFIX = '/images/';
/** Followed by a ticket from `offerBody`, which is all the authority that the request needs. */
export const BODY_PREFIX = '/bodies/';
/** The same for a ticket from `offerExport` or `offerFolder`. */
export const DOWNLOAD_PREFIX = '/downloads/';

/** The channel that carries a session's desktop. */
export function viewerPath(session: string): string {
  return `${VIEWER_PREFIX}${session}`;
}

export function imagePath(session: string, id: string, variant: ImageVariant): string {
  return `${IMAGE_PREFIX}${session}/${id}/${variant}`;
}

/** The part of a token that goes in image addresses. They get copied, so it opens nothing else. */
export function imageKeyOf(token: string): string {
  return token.slice(0, token.length / 2);
}
