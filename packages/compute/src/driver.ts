import type { Isolation, OrgId, Resources, RunId, WorkspaceId } from "@paddock/contract";

export interface DiskSpec {
  workspaceId: WorkspaceId;
  orgId: OrgId;
  key: string;
  resources: Resources;
}

export interface MachineSpec {
  runId: RunId;
  disk: DiskSpec;
  enrolmentToken: string;
}

export type MachineState =
  | { state: "absent" }
  | { state: "running" }
  /** `log` may hold the guest's words: it is for the operator, never for the database. `reason` is the driver's own. */
  | { state: "exited"; hostRestarted: boolean; log: string; reason?: string | undefined };

export interface Driver {
  readonly name: string;
  readonly isolation: Isolation;
  /** How long its starts may take, unless the operator says. */
  readonly startTimeoutMs?: number;
  /** Its guests may have programs to install after they enrol, and must be asked whether they are done. */
  readonly preparesGuests?: boolean;

  /** Leaves an existing disk as it is. */
  createDisk(disk: DiskSpec): Promise<void>;
  deleteDisk(workspaceId: WorkspaceId): Promise<void>;
  listDisks(): Promise<WorkspaceId[]>;

  /** Starts at most one machine for a run, and names the resources that it could not limit. */
  startMachine(machine: MachineSpec): Promise<{ unenforced: string[] }>;
  observeMachine(runId: RunId): Promise<MachineState>;
  /** Resolves only when the machine is gone and its disk released. */
  destroyMachine(runId: RunId): Promise<void>;
  /** Running or exited. Throws if it cannot tell: an empty list means that there are none. */
  listMachines(): Promise<RunId[]>;
}

/** A failure that trying again will not mend. Its message is shown to the workspace's users. */
export class DriverError extends Error {}

/** The call is under way, and is to be repeated until it is not. Its message is shown to the workspace's users. */
export class DriverWait extends Error {}

/** The words for a failure that trying again will not mend. A program tells of a full disk only in its message. */
export function lastingFailureOf(error: unknown): string | undefined {
  if (error instanceof DriverError) return error.message;
  const { code = "ENOSPC", message = "" } = error as Partial<NodeJS.ErrnoException>;
  const isFull = code === "ENOSPC" && /no space left on device/i.test(message);
  return isFull ? "The host's disk is full. Start it again when the operator has made room." : undefined;
}
