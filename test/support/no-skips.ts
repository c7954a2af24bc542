/** Under CI, a test that did not run is a failure. */
export default class NoSkips {
  onTestRunEnd(modules) {
    const skipped = modules.flatMap((module) => [...module.children.allTests('skipped')]);
    if (!process.env.CI || skipped.length === 0) return;
    console.error(`Skipped under CI: ${skipped.map((test) => test.fullName).join('; ')}`);
    process.exitCode = 1;
  }
}
