import { render } from 'preact';
import { App } from './app.tsx';
import { keepToken } from './client.ts';
import { restoreTheme } from './theme.ts';
import './styles/base.css';
import './styles/overview.css';
import './styles/timeline.css';
import './styles/task.css';

keepToken();
restoreTheme();
render(<App />, document.body.appendChild(document.createElement('div')));
