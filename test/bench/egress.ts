import { once } from "node:events";
import { up } from "../support/installation.ts";
import { world } from "../support/sites.ts";
import { median, peakMegabytes, report } from "./figures.ts";

const block = Buffer.alloc(1_000_000, "some bytes\n");

/** Sends as many megabytes as the path says. */
async function download({ url }, response) {
  const blocks = Number(url.slice(1));
  response.setHeader("content-length", blocks * block.length);
  for (let sent = 0; sent < blocks; sent++) if (!response.write(block)) await once(response, "drain");
  response.end();
}

export async function egress() {
  const sites = await world();
  await sites.http("files.test", download);
  for (const host of ["files.test", "brokered.test"]) await sites.https(host, download);
  const paddock = await up({ env: sites.env() });
  await paddock.api.ok("PUT", `${paddock.org}/secrets/TOKEN`, { value: "a-dummy-token", hosts: ["brokered.test"] });
  const workspace = await paddock.running({ egress: { mode: "allowlist", allow: ["*.test"] } });
  await workspace.sh("cat - $NODE_EXTRA_CA_CERTS >trusted.pem", { stdin: sites.authority });
  async function speed(url, megabytes) {
    const script = `curl -sSf --cacert trusted.pem -o /dev/null -w '%{speed_download}' ${url}/${megabytes}`;
    return Number(await workspace.sh(script, { timeoutMs: 600_000 })) / 1e6;
  }

  const kinds = {
    HTTPS: "https://files.test",
    HTTP: "http://files.test",
    "HTTPS from a secret's host": "https://brokered.test",
  };
  for (const [kind, url] of Object.entries(kinds)) {
    const speeds = [];
    for (let round = 0; round < 5; round++) speeds.push(await speed(url, 300));
    report(
      `a download over ${kind}, median of 5`,
      `${median(speeds).toFixed(0)} MB/s`,
      "100 or more",
      median(speeds) >= 100,
    );
  }
  const before = peakMegabytes(paddock.process.pid);
  await speed(kinds.HTTPS, 5000);
  const after = peakMegabytes(paddock.process.pid);
  report(
    "peak memory of `up` before and after a 5 GB download",
    `${before.toFixed(0)} and ${after.toFixed(0)} MB`,
    "within a tenth",
    after < before * 1.1,
  );
  sites.close();
}
