import { chmodSync, globSync, lstatSync, mkdirSync, readlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

const systemRoots = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];

/** The parts of /etc that programs need and that say nothing of the host. */
const sharedEtc = [
  "alternatives",
  "ld.so.cache",
  "os-release",
  "protocols",
  "services",
  "mime.types",
  "terminfo",
  "inputrc",
  "vim",
  "fonts",
  "python3*",
  "java-*",
  "ssl/certs",
  "ssl/cert.pem",
  "ssl/openssl.cnf",
  "pki/ca-trust",
  "pki/tls/certs",
  "ca-certificates/extracted",
  "crypto-policies",
];

const ownEtc = {
  passwd:
    "root:x:0:0:root:/root:/bin/false\nagent:x:1000:1000:agent:/home/agent:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n",
  group: "root:x:0:\nagent:x:1000:\nnogroup:x:65534:\n",
  hostname: "workspace\n",
  "bash.bashrc": "PS1='\\u@\\h:\\w\\$ '\n",
  hosts: "127.0.0.1 localhost workspace\n::1 localhost\n",
  // Every address is a stand-in, so a host's key is remembered by its name alone.
  "ssh/ssh_config": `StrictHostKeyChecking accept-new\nCheckHostIP no\n${["paddock_ed25519", "id_ed25519", "id_ecdsa", "id_rsa"].map((name) => `IdentityFile ~/.ssh/${name}\n`).join("")}`,
  "resolv.conf": "nameserver 127.0.0.1\n",
  "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\nservices: files\nprotocols: files\n",
};

/** Whether every sandbox can read this path. */
export const isSystemPath = (path: string) => systemRoots.some((root) => `${path}/`.startsWith(`${root}/`));

/** bubblewrap's arguments for the host's system folders, read-only. */
export function systemMounts(): string[] {
  return systemRoots.flatMap((root) => {
    const stat = lstatSync(root, { throwIfNoEntry: false });
    if (!stat) return [];
    return stat.isSymbolicLink() ? ["--symlink", readlinkSync(root), root] : ["--ro-bind", root, root];
  });
}

/** Writes the guest's own /etc files into `folder`, and returns the arguments that mount them and the shared parts. */
export function etcMounts(folder: string): string[] {
  mkdirSync(folder, { recursive: true });
  chmodSync(folder, 0o755);
  const own = Object.entries(ownEtc).flatMap(([name, content]) => {
    const file = join(folder, basename(name));
    writeFileSync(file, content);
    chmodSync(file, 0o644);
    return ["--ro-bind", file, `/etc/${name}`];
  });
  const shared = globSync(sharedEtc.map((name) => `/etc/${name}`)).flatMap((path) => ["--ro-bind-try", path, path]);
  return [...own, ...shared];
}
