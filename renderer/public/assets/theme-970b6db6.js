// Blocks the first paint, which a module cannot, so that the other theme never flashes. See state/preferences.ts.
// Assets are cached for good, so the file is named by its hash. After a change, a unit test gives the new name.
document.documentElement.dataset.theme =
  /afterimage\.theme=(\w+)/.exec(document.cookie)?.[1] ??
  localStorage.getItem('afterimage.theme') ??
  'system';
