import { z } from "zod";
import { BrigadeError } from "../../core/errors.ts";
import { MAIL_LIFETIME } from "../../core/mail.ts";
import { quoted } from "../../core/quote.ts";
import { DEFAULT_LIMITS, type LimitName, type RateLimit, WINDOWS } from "../../core/rate.ts";
import { DAY, SECOND } from "../../core/time.ts";
import type { Database } from "../../sqlite/database.ts";

const onOrOff = z.enum(["on", "off"], "must be on or off");
const count = z.string().regex(/^[1-9]\d{0,5}$/, "must be a whole number from 1 to 999999");
/** A message is known by its id for as long as its sender may repeat it. */
const retention = z
  .string()
  .refine(
    (text) => text === "off" || (count.safeParse(text).success && Number(text) * DAY >= MAIL_LIFETIME),
    `must be off, or a whole number from ${MAIL_LIFETIME / DAY} on`,
  );

const SETTINGS = {
  guards: { schema: onOrOff, fallback: "on" },
  "turn-seconds": { schema: count, fallback: "120" },
  "update-check": { schema: z.enum(["off", "weekly"], "must be off or weekly"), fallback: "off" },
  "forge-poll": { schema: onOrOff, fallback: "on" },
  notifications: { schema: onOrOff, fallback: "on" },
  "retention-days": { schema: retention, fallback: "off" },
  ...Object.fromEntries(
    Object.entries(DEFAULT_LIMITS).map(([name, value]) => [name, { schema: count, fallback: `${value}` }]),
  ),
} as Record<string, { schema: z.ZodType<string>; fallback: string }>;

/** Checks a setting as the owner typed it, and gives it as it is stored. */
export function parseSetting(typedKey: string, typedValue: string): { key: string; value: string } {
  const key = typedKey.trim().toLowerCase();
  const setting = Object.hasOwn(SETTINGS, key) ? SETTINGS[key] : undefined;
  if (!setting) {
    throw new BrigadeError(
      "invalid_input",
      `There is no setting ${quoted(key)}.`,
      `Use one of: ${Object.keys(SETTINGS).join(", ")}`,
    );
  }
  const { data: value, error } = setting.schema.safeParse(typedValue.trim().toLowerCase());
  if (error) throw new BrigadeError("invalid_input", `${key} ${error.issues[0]?.message}.`, "See: brigade config list");
  return { key, value };
}

/** The owner's choices for this machine, across all teams. */
export class Settings {
  readonly values: Record<string, string>;

  constructor(private readonly db: Database) {
    this.values = Object.fromEntries(Object.entries(SETTINGS).map(([key, { fallback }]) => [key, fallback]));
    for (const { key, value } of db.all<{ key: string; value: string }>("SELECT * FROM settings"))
      this.values[key] = value;
  }

  get guards(): boolean {
    return this.values.guards === "on";
  }

  /** How long each member that ranks above this one has to take a task, before this one is woken for it. */
  get turn(): number {
    return Number(this.values["turn-seconds"]) * SECOND;
  }

  /** How long finished mail is kept. Undefined for ever. */
  get retention(): number | undefined {
    return Number(this.values["retention-days"]) * DAY || undefined;
  }

  /** Undefined while the guards are off. */
  limit(name: LimitName): RateLimit | undefined {
    return this.guards ? { count: Number(this.values[name]), window: WINDOWS[name] } : undefined;
  }

  set(key: string, value: string): void {
    this.db.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, value);
    this.values[key] = value;
  }
}
