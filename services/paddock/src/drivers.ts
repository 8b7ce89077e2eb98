import { assemblePayload, type Driver, sandboxDriver } from "@paddock/compute";
import type { Isolation } from "@paddock/contract";
import { cacheDir, type Need, type Programs } from "@paddock/setup";
import { guestDaemonFile } from "./assets.ts";
import type { StateDir } from "./state-dir.ts";

export interface DriverChoice {
  name: string;
  isolation: Isolation;
  needs: Need[];
  open(state: StateDir, programs: Programs): Promise<Driver>;
}

const drivers: DriverChoice[] = [
  {
    name: "sandbox",
    isolation: "sandbox",
    needs: ["sandbox"],
    open: async (state, programs) =>
      sandboxDriver({
        stateDir: state.path,
        tunnelFolder: state.tunnelFolder(),
        payload: await assemblePayload(guestDaemonFile, cacheDir("payloads")),
        bwrap: programs("bwrap"),
        gocryptfs: programs("gocryptfs"),
      }),
  },
];

export function chooseDriver(name: string): DriverChoice {
  const driver = drivers.find((each) => each.name === name);
  if (driver) return driver;
  throw new Error(
    `This version has no driver named "${name}". It has: ${drivers.map((each) => each.name).join(", ")}.`,
  );
}
