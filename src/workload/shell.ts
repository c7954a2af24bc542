import { formatCommand } from '../model/format';
import type { Variables } from './statements';

/** A script with its variables filled in. Both quoted forms give one word. */
export function shellWith(script: string, variables: Variables): string {
  return script.replace(/(?<!:):(['"]?)(\w+)\1/g, (reference, quote: string, name: string) => {
    const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
    return value === undefined ? reference : quote ? formatCommand([value]) : value;
  });
}
