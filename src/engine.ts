import { serveEngine } from './worker/serve';

serveEngine();
