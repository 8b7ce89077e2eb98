import { findProgram, runProgram } from "@paddock/host";
import { cachedFolders } from "./cache.ts";
import { install } from "./install.ts";
import { kernelPrerequisites, type Need, type ProgramPrerequisite, programPrerequisites } from "./prerequisites.ts";

export interface Finding {
  name: string;
  ok: boolean;
  /** Where it was found, or what is wrong. */
  detail: string;
  remedy?: string;
}

interface Wanted {
  needs: Need[];
  postgresMajor?: number | undefined;
}

/** Gives the path of a program that was required. */
export type Programs = (
  name:
    | "postgres"
    | "redis-server"
    | "bwrap"
    | "gocryptfs"
    | "sshd"
    | "qemu-system-x86_64"
    | "qemu-img"
    | "moto_server"
    | "socat",
) => string;

export async function versionOf(program: string): Promise<number> {
  const output = await runProgram([program, "--version"]).catch(() => "");
  return Number(/\d+(\.\d+)?/.exec(output)?.[0]);
}

async function locate({ programs, folders, conda, accepts }: ProgramPrerequisite): Promise<string | undefined> {
  const candidates = [...folders(), ...(conda ? cachedFolders(conda) : [])];
  if (!programs.every((program) => findProgram(program, candidates))) return undefined;
  for (const folder of candidates) {
    const path = findProgram(programs[0] ?? "", [folder]);
    if (path && (!accepts || accepts(await versionOf(path)))) return path;
  }
  return undefined;
}

function programFinding({ name, conda, debian }: ProgramPrerequisite, path: string | undefined): Finding {
  if (path) return { name, ok: true, detail: path };
  if (!debian)
    return { name, ok: false, detail: "not found", remedy: `Install micromamba, or ${conda} from conda-forge` };
  const fetched = conda ? ". Or, with micromamba on the path, `paddock up` fetches it into its own cache." : "";
  return { name, ok: false, detail: "not found", remedy: `As root, run: apt-get install ${debian}${fetched}` };
}

const isWanted = (need: Need | Need[], needs: Need[]) => [need].flat().some((each) => needs.includes(each));

function kernelFindings({ needs }: Wanted): Promise<Finding[]> {
  const findings = kernelPrerequisites
    .filter(({ need }) => isWanted(need, needs))
    .map(async ({ name, check }) => {
      const fault = await check();
      return fault
        ? { name, ok: false, detail: fault.problem, remedy: fault.remedy }
        : { name, ok: true, detail: "available" };
    });
  return Promise.all(findings);
}

const wantedPrograms = ({ needs, postgresMajor }: Wanted) =>
  programPrerequisites(postgresMajor).filter(({ need }) => isWanted(need, needs));

/** Checks each prerequisite and changes nothing. */
export async function inspectHost(wanted: Wanted): Promise<Finding[]> {
  const programs = wantedPrograms(wanted).map(async (entry) => programFinding(entry, await locate(entry)));
  return [...(await Promise.all(programs)), ...(await kernelFindings(wanted))];
}

/** Installs what is missing and can be installed, and refuses with every remedy if something is left. */
export async function requirePrerequisites(wanted: Wanted & { mayUseApt: boolean }): Promise<Programs> {
  const paths = new Map<string | undefined, string | undefined>();
  const findings: Finding[] = [];
  for (const entry of wantedPrograms(wanted)) {
    const path = (await locate(entry)) ?? (await install(entry, wanted.mayUseApt).then(() => locate(entry)));
    paths.set(entry.programs[0], path);
    findings.push(programFinding(entry, path));
  }
  const faults = [...findings, ...(await kernelFindings(wanted))].filter(({ ok }) => !ok);
  if (faults.length > 0) {
    const lines = faults.map(({ name, detail, remedy }) => `- ${name}: ${detail}. ${remedy}`);
    throw new Error(`This host lacks something that Paddock needs:\n${lines.join("\n")}`);
  }
  return (name) => {
    const path = paths.get(name);
    if (!path) throw new Error(`${name} was not among the required prerequisites`);
    return path;
  };
}
