/** Ends a run with one plain line, for programs that read the output. */
export default class Summary {
  onTestRunEnd(modules, errors) {
    const states = modules.flatMap((module) => [...module.children.allTests()].map((test) => test.result().state));
    const count = (state) => states.filter((each) => each === state).length;
    const broken = modules.filter((module) => module.errors().length > 0).length + errors.length;
    console.log(`${count("passed")} passed, ${count("failed") + broken} failed`);
  }
}
