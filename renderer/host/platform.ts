import { DESKTOP_SCHEME, DOWNLOAD_PREFIX } from '#shared/app/routes';

/** In Electron, which has a native menu and notifications of its own. */
export const IS_DESKTOP = location.protocol === `${DESKTOP_SCHEME}:`;
export const IS_MAC = navigator.userAgent.includes('Mac');

/** Long enough for a save dialog to have taken the data. */
const KEEP_URL_MS = 60_000;

function download(href: string, name: string): void {
  Object.assign(document.createElement('a'), { href, download: name }).click();
}

/** Saves what the service has offered. It goes from disk to disk, past the page. */
export function saveOffer({ ticket, name }: { ticket: string; name: string }): void {
  download(DOWNLOAD_PREFIX + ticket, name);
}

/** Hands a file to the browser's downloads, or to Electron's save dialog. */
export function saveAs(name: string, parts: BlobPart[]): void {
  // An opaque type, so that what came from a sandbox can never open as a page of our origin.
  const href = URL.createObjectURL(new Blob(parts, { type: 'application/octet-stream' }));
  download(href, name);
  setTimeout(() => URL.revokeObjectURL(href), KEEP_URL_MS);
}
