import {
  closeSync,
  copyFileSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { SECOND } from "../../core/time.ts";
import type { BotCommand } from "./commands.ts";

/**
 * Takes the run's folder, the command and the time limit. All passes through files and the limit is kept here, so
 * that a run needs no daemon. It waits for a line first, and so never runs if the daemon dies before it has noted it.
 */
const WRAPPER = `read -r go || exit
umask 022
(command -p sleep "$2" && : >"$0/late" && kill -KILL 0) &
/bin/sh -c "$1" <"$0/brief" >"$0/output" 2>"$0/errors"
echo $? >"$0/status"
kill -KILL 0`;

/** The files of a bot's latest run. */
export class RunFolder {
  readonly path: string;
  /** Holds the task's inputs and nothing else. A helper runs in it. */
  readonly work: string;

  constructor(
    private readonly home: string,
    private readonly bot: BotCommand,
  ) {
    this.path = join(home, "runs", bot.session);
    this.work = join(this.path, "work");
  }

  /** Clears the last run away, and gives the paths of the copies, which the run may change as it likes. */
  prepare(inputs: readonly string[]): string[] {
    rmSync(this.path, { recursive: true, force: true });
    mkdirSync(this.work, { recursive: true });
    return inputs.map((input) => {
      const copy = join(this.work, basename(input));
      copyFileSync(input, copy);
      return copy;
    });
  }

  /** Starts the wrapper in a process group of its own. The command follows once a line is written to its stdin. */
  start(brief: string, cwd: string): Bun.Subprocess<"pipe"> {
    writeFileSync(join(this.path, "brief"), brief);
    const { session, path, command, timeLimit } = this.bot;
    return Bun.spawn(["/bin/sh", "-c", WRAPPER, this.path, command, String(Math.ceil(timeLimit / SECOND))], {
      cwd,
      env: {
        ...process.env,
        PATH: [path, dirname(process.execPath)].filter(Boolean).join(":"),
        BRIGADE_HOME: this.home,
        BRIGADE_SESSION: session,
      },
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
  }

  get startedAt(): number {
    return statSync(join(this.path, "brief"), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  }

  /** How a run that is over ended. */
  get ending(): "succeeded" | "failed" | "late" {
    const status = join(this.path, "status");
    if (existsSync(status)) return readFileSync(status, "utf8").trim() === "0" ? "succeeded" : "failed";
    return existsSync(join(this.path, "late")) ? "late" : "failed";
  }

  /** At most this many bytes of what the command printed. */
  output(part: "first" | "last", most: number): string {
    const path = join(this.path, "output");
    if (!existsSync(path)) return "";
    const file = openSync(path, "r");
    const { size } = fstatSync(file);
    const bytes = Buffer.alloc(Math.min(size, most));
    readSync(file, bytes, 0, bytes.length, part === "first" ? 0 : size - bytes.length);
    closeSync(file);
    return bytes.toString();
  }
}

/** Ends a run with all that it started. */
export function killGroup(pid: number): void {
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}
