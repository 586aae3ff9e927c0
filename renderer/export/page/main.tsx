import '../../ui/theme.css';
import '../../ui/controls.css';
import { createRoot } from 'react-dom/client';
import { ExportedPage } from './ExportedPage';
// Last, since it overrides the panes' own styles.
import '../../ui/forced-colors.css';

const root = document.getElementById('root');
if (!root) throw new Error('The page has no #root to draw the session in.');
createRoot(root).render(<ExportedPage />);
