import type { Handlers } from '#shared/app/contract';
import * as transfer from '../../sandbox/transfer';
import type { Sessions } from '../sessions';
import { listCopies } from '../things/copies';
import type { UploadedCopies } from './uploaded-copies';

type TransferMethod = keyof Handlers & `${string}${'File' | 'Files' | 'Upload' | 'Clipboard'}`;

/** Moves files and text between the person at the window and a session's desktop. */
export function fileHandlers(sessions: Sessions, copies: UploadedCopies): Pick<Handlers, TransferMethod> {
  return {
    startUpload: async ({ session }) => sessions.supplierOf(session).startUpload(),
    async appendFile({ session, path, base64 }) {
      await sessions.supplierOf(session).appendPiece(path, Buffer.from(base64, 'base64'));
    },
    async finishUpload({ session, path, name }) {
      await sessions.supplierOf(session).finishUpload(path, name);
    },
    async finishFolderUpload({ session }) {
      await copies.use(async (paths) => {
        for (const folder of await listCopies(paths)) await sessions.supplierOf(session).addFolder(folder);
      });
    },
    listFiles: async ({ session }) => transfer.recentFiles(sessions.sandboxOf(session)),
    measureFile: async ({ session, path }) => transfer.fileSize(sessions.sandboxOf(session), path),
    async readFile({ session, path, piece }) {
      return (await transfer.readPiece(sessions.sandboxOf(session), path, piece)).toString('base64');
    },
    readClipboard: async ({ session }) => transfer.readClipboard(sessions.sandboxOf(session)),
    async writeClipboard({ session, text }) {
      await sessions.supplierOf(session).writeClipboard(text);
    },
  };
}
