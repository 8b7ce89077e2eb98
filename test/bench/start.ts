import { join } from "node:path";
import { checkout, start as spawn } from "../support/commands.ts";
import { up } from "../support/installation.ts";
import { scratch } from "../support/scratch.ts";
import { median, report, timed } from "./figures.ts";

export async function start() {
  const stateDir = join(scratch(), "state");
  const starts = [];
  for (let round = 0; round < 6; round++) {
    const began = performance.now();
    const server = spawn(["npm", "start", "--", "--json", "--port", "0", "--state-dir", stateDir], { cwd: checkout });
    await server.printed(/apiUrl/);
    starts.push((performance.now() - began) / 1000);
    await server.stop();
  }
  const later = median(starts.slice(1));
  report("a later npm start, median of 5", `${later.toFixed(2)} s`, "under 5 s", later < 5);

  const paddock = await up({ stateDir });
  const times = [];
  for (let round = 0; round < 31; round++) {
    let workspace = null;
    times.push(
      await timed(async () => {
        workspace = await paddock.running({ env: { A: "1" } });
        await workspace.sh("true");
      }),
    );
    await workspace.delete();
  }
  const figure = `${median(times).toFixed(0)} ms, slowest ${Math.max(...times).toFixed(0)} ms`;
  report("create to first command, median of 31", figure, "under 500 ms", median(times) < 500);
}
