import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { chromium } from 'playwright-core';
import { DEV_CACHE } from './places';

export function launchBrowser() {
  const executablePath =
    process.env.CHROMIUM ??
    execaSync('sh', ['-c', 'command -v chromium || command -v chromium-browser']).stdout;
  return chromium.launch({
    executablePath,
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
}

/** For people to look at. No test compares them. */
export function screenshotPath(name) {
  mkdirSync(path.join(DEV_CACHE, 'screenshots'), { recursive: true });
  return path.join(DEV_CACHE, 'screenshots', `${name}.png`);
}

/** Runs in the page: the elements that stick out of it, or whose text is cut off. */
export function clippedElements() {
  const { document } = globalThis;
  return [...document.querySelectorAll('main *')]
    .filter((element) => !element.closest('svg') && element.checkVisibility())
    .filter(
      (element) =>
        element.getBoundingClientRect().right > document.documentElement.clientWidth + 1 ||
        (element.matches('.name, .value, p, td, dd') && element.scrollWidth > element.clientWidth + 1),
    )
    .map((element) => element.outerHTML.slice(0, 100));
}

/** Runs in the page, before its scripts: text that is drawn past the side of a canvas becomes an error. */
export function reportCutCanvasText() {
  const { prototype } = globalThis.CanvasRenderingContext2D;
  const { fillText } = prototype;
  prototype.fillText = function (text, x, y, ...rest) {
    const { actualBoundingBoxLeft: left, actualBoundingBoxRight: right } = this.measureText(text);
    const ends = [x - left, x + right].map((at) => this.getTransform().transformPoint({ x: at, y }).x);
    if (ends.some((end) => end < -1 || end > this.canvas.width + 1)) console.error(`cut: ${text}`);
    fillText.call(this, text, x, y, ...rest);
  };
}
