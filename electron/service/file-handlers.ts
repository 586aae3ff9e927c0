import { text } from '#shared/content';
import type { Handlers } from '#shared/contract';
import { fileDroppedNote } from '../agent/prompts';
import { appendPiece, createFile, fileSize, readPiece, recentFiles } from '../sandbox/transfer';
import type { Sessions } from './sessions';

type FileMethod = 'createFile' | 'appendFile' | 'announceFile' | 'listFiles' | 'measureFile' | 'readFile';

/** Moves files between the person at the window and a session's desktop. */
export function fileHandlers(sessions: Sessions): Pick<Handlers, FileMethod> {
  return {
    createFile: async ({ session, name }) => createFile(sessions.sandboxOf(session), name),
    async appendFile({ session, path, base64 }) {
      await appendPiece(sessions.sandboxOf(session), path, Buffer.from(base64, 'base64'));
    },
    async announceFile({ session, path }) {
      sessions
        .find(session)
        ?.journal.append({ type: 'message', from: 'app', parts: [text(fileDroppedNote(path))] });
    },
    listFiles: async ({ session }) => recentFiles(sessions.sandboxOf(session)),
    measureFile: async ({ session, path }) => fileSize(sessions.sandboxOf(session), path),
    async readFile({ session, path, piece }) {
      return (await readPiece(sessions.sandboxOf(session), path, piece)).toString('base64');
    },
  };
}
