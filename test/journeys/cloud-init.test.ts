// The user data that the ec2 driver sends, on a real Debian. A boot is dear, so the main job's two serve every check.
import { statSync } from "node:fs";
import { createServer } from "node:net";
import { closeCodes } from "@paddock/tunnel";
import { afterAll, expect, onTestFailed, test } from "vitest";
import { awsEnv } from "#test/aws/clients.ts";
import { cloudGuests, metadataUrl } from "#test/aws/cloud-guests.ts";
import { ec2Env, startEc2 } from "#test/aws/ec2.ts";
import { stopProcesses } from "#test/commands.ts";
import { enrol } from "#test/enrol.ts";
import { closeServer, onLoopback } from "#test/http.ts";
import { up } from "#test/installation.ts";
import { doMainJob } from "#test/main-job.ts";
import { world } from "#test/sites.ts";

const probe = createServer();
const gatewayPort = await onLoopback(probe);
closeServer(probe);
const [ec2, sites] = [await startEc2(), await world()];
const { model } = ec2;
model.stepMs = 100;
const guests = await cloudGuests(model, gatewayPort);
await sites.http("site.test", (_, response) => response.end("through the tunnel"));
// `up` needs EC2 in order to stop.
afterAll(() => stopProcesses().then(() => [ec2, sites, guests].map(({ close }) => close())));

async function checkMachine(workspace) {
  const [instance, volume] = [model.live[0], model.homes[0]];
  const [runId, token] = [/run_\w+/, /pdk_enrol_\w+/].map(
    (pattern) => pattern.exec(atob(instance.request.UserData))[0],
  );
  expect((await enrol(`ws://127.0.0.1:${gatewayPort}`, runId, token)).outcome).toBe(closeCodes.refused);
  const serial = await workspace.sh('cat "/sys/block/$(basename "$(findmnt -no SOURCE /home/agent)")/device/serial"');
  expect([serial.trim(), statSync(guests.bystander).blocks]).toEqual([volume.id.replace("-", ""), 0]);

  expect(guests.mirrorCalls).toContain("/debian/pool/ssh.deb");
  const seen = await workspace.sh(`
    ssh -G site.test | grep -c paddock_ed25519
    curl -s http://site.test; echo
    curl -s -o /dev/null -w '%{http_code}\\n' http://debian.paddock.internal/debian/pool/ssh.deb
    tail -n +3 /proc/net/dev | cut -d: -f1 | xargs
    for how in '' '--interface enp0s1'; do curl -s $how ${metadataUrl}agent || echo no metadata; done
    ls /run | xargs
    grep ^Success /etc/systemd/system/multi-user.target.wants/paddock-rebooted.service
    grep -rls 'pdk_enrol_[0-9a-f]' /var/lib/cloud /var/lib/paddock /var/log /proc/[0-9]*/cmdline | grep . || echo no token
    grep -E '^(CapBnd|NoNewPrivs)' /proc/self/status | cut -f2 | xargs
    pkill -9 node 2>/dev/null || echo no signal`);
  expect(seen.trim().split("\n")).toEqual([
    "1",
    "through the tunnel",
    "403",
    "lo",
    "no metadata",
    "no metadata",
    "paddock",
    "SuccessAction=poweroff",
    "no token",
    "0000000000000000 1",
    "no signal",
  ]);
  expect(guests.metadataCalls).toEqual(["/root"]);
}

test("it boots, enrols once, mounts its own volume, and does the main job", { timeout: 1_500_000 }, async () => {
  onTestFailed(() => console.error(guests.consoles().join("\n")));
  const env = { ...awsEnv({ ec2: ec2.url }), ...ec2Env, ...guests.env, ...sites.env() };
  const paddock = await up({ args: ["--driver", "ec2"], env });
  await doMainJob(paddock, {
    rounds: 0,
    whileRunning: checkMachine,
    disks: () => model.homes.filter(({ state }) => state !== "deleting"),
  });
  expect(model.instances).toMatchObject(Array(2).fill({ state: "terminated", reason: "Client.UserInitiatedShutdown" }));
});
