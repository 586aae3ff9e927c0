import { Library } from '../service/library';
import { Recording } from '../service/recording';
import { findHome } from '../store/home';
import { loadSettings } from '../store/settings';
import { note } from './output';

export async function readSource(source: string): Promise<Recording> {
  const home = findHome();
  const library = new Library(home);
  const { models } = await loadSettings(home);
  const recording = await Recording.read(library.folderOf(await library.resolve(source)), models);
  for (const problem of recording.problems) note(`warning: ${problem}`);
  return recording;
}
