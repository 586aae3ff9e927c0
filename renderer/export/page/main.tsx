import '../../styles/theme.css';
import '../../styles/controls.css';
import { createRoot } from 'react-dom/client';
import { ExportedPage } from './ExportedPage';
// Last, since they override the panes' own styles.
import './phone.css';
import '../../styles/forced-colors.css';

const root = document.getElementById('root');
if (!root) throw new Error('The page has no #root to draw the session in.');
createRoot(root).render(<ExportedPage />);
