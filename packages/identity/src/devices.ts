// Signing a CLI in: it shows a short code, and a person who is signed in elsewhere approves that.
import { randomInt } from "node:crypto";
import { type DeviceAnswer, limits, PaddockError } from "@paddock/contract";
import { type Database, type Db, fromNow, now } from "@paddock/db";
import { hashToken, makeToken } from "@paddock/vault";
import type { Caller } from "./caller.ts";
import { signIn, type Visitor } from "./sign-in.ts";

/** No vowels, so no words, and no digits to mistake for letters. */
const letters = "BCDFGHJKLMNPQRSTVWXZ";
const lifeMs = limits.deviceCodeMinutes * 60_000;

const spelled = (text: string) =>
  text
    .toUpperCase()
    .replace(/[^A-Z]/g, "")
    .replace(/^..../, "$&-");
const unknownCode = () =>
  new PaddockError("not_found", "That code is unknown, used or too old. Run `agent cloud login` again.");

export async function beginDeviceSignIn(system: Db, { name, address }: Visitor, publicUrl: string) {
  const deviceCode = makeToken("device");
  const userCode = spelled(Array.from({ length: 8 }, () => letters[randomInt(letters.length)]).join(""));
  const { expiresAt } = await system
    .insertInto("devices")
    .values({ hash: hashToken(deviceCode), userCode, name, address, expiresAt: fromNow(lifeMs) })
    .returning("expiresAt")
    .executeTakeFirstOrThrow();
  const verificationUrl = `${publicUrl}/device?code=${userCode}`;
  return { deviceCode, userCode, verificationUrl, intervalMs: 2_000, expiresAt: expiresAt.toISOString() };
}

/** The token is given once. */
export const collectDeviceSignIn = (database: Database, deviceCode: string, address: string | undefined) =>
  database.asSystem(async (tx): Promise<DeviceAnswer> => {
    const hash = hashToken(deviceCode);
    const live = tx.selectFrom("devices").selectAll().where("hash", "=", hash).where("expiresAt", ">", now);
    const device = await live.forUpdate().executeTakeFirst();
    if (!device) throw unknownCode();
    if (!device.userId) return { status: "pending" };
    await tx.deleteFrom("devices").where("hash", "=", hash).execute();
    if (device.denied) return { status: "denied" };
    return {
      status: "approved",
      token: await signIn(tx, device.userId, { kind: "api", name: device.name, address }, "device"),
    };
  });

export function deviceOperations(caller: Caller) {
  async function find(db: Db, code: string) {
    const device = await db
      .selectFrom("devices")
      .select(["userCode", "name", "address"])
      .where("userCode", "=", spelled(code))
      .where("userId", "is", null)
      .where("expiresAt", ">", now)
      .forUpdate()
      .executeTakeFirst();
    if (!device) throw unknownCode();
    return device;
  }

  return {
    get: (code: string) => caller.asPerson((tx) => find(tx, code)),

    decide: (code: string, isApproved: boolean) =>
      caller.asPerson(async (tx) => {
        if (isApproved && caller.actor.mayNotRenew)
          throw new PaddockError("forbidden", "Approve it in a browser, signed in through the identity provider.");
        const { userCode, name, address } = await find(tx, code);
        const { userId } = caller.actor;
        await tx.updateTable("devices").set({ userId, denied: !isApproved }).where("userCode", "=", userCode).execute();
        await caller.auditEverywhere(tx, isApproved ? "device.approve" : "device.deny", userId, { name, address });
      }),
  };
}
