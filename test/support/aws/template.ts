// The synthesized stack, with each reference replaced by the logical id that it stands for.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { checkout, run } from "../commands.ts";
import { scratch } from "../scratch.ts";
import { account, region } from "./clients.ts";

const infra = join(checkout, "infra");
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

export const deployment = {
  region,
  apiDomain: "paddock.example.com",
  gatewayDomain: "gateway.example.com",
  certificateArn: `arn:aws:acm:${region}:${account}:certificate/11111111-1111-1111-1111-111111111111`,
  image: "paddock:1",
  guestImageId: "ami-1",
  formerGuestImageId: "ami-0",
  alarmEmail: "operator@example.com",
};

function resolve(value) {
  if (Array.isArray(value)) return value.map(resolve);
  if (!(value instanceof Object)) return value;
  if (value.Ref) return { "AWS::AccountId": account, "AWS::Partition": "aws" }[value.Ref] ?? value.Ref;
  if (value["Fn::GetAtt"]) return value["Fn::GetAtt"][0];
  if (value["Fn::Join"]) return resolve(value["Fn::Join"][1]).join(value["Fn::Join"][0]);
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, resolve(field)]));
}

export async function synthesize(context) {
  const folder = scratch();
  const env = {
    CDK_OUTDIR: folder,
    CDK_CONTEXT_JSON: JSON.stringify({ ...readJson(infra, "cdk.json").context, ...context }),
  };
  const result = await run([process.execPath, "src/app.ts"], { cwd: infra, env });
  if (result.code !== 0) return result;
  const resources = Object.entries(resolve(readJson(folder, "Paddock.template.json").Resources)).map(
    ([id, { Type, Properties, ...rest }]) => ({ ...Properties, ...rest, id, type: Type.slice("AWS::".length) }),
  );
  const all = (type, prefix = "") => resources.filter((each) => each.type === type && each.id.startsWith(prefix));
  function one(type, prefix = "") {
    const found = all(type, prefix);
    if (found.length !== 1) throw new Error(`The template has ${found.length} of ${type} ${prefix}`);
    return found[0];
  }
  return { ...result, resources, all, one, lookUps: readJson(folder, "manifest.json").missing };
}
