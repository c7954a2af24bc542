import { serveEngine } from './run/apart/serve';

serveEngine();
