import { join } from "node:path";
import { configFolder, type Environment } from "./paths.ts";

/** A program that is started at login and again after a crash, but not after it has exited with 0. */
interface Service {
  argv: string[];
  variables: Record<string, string>;
}

export interface ServiceManager {
  /** Its command line tool. */
  program: string;
  file(env: Environment): string;
  /** A link to the file, where the file alone does not enable the service. */
  link?(env: Environment): string;
  describe(service: Service): string;
  /** The tool's arguments that make it forget an earlier file. They fail where it knows none. */
  reload: string[];
  /** And those that then start the service. */
  start(file: string): string[];
  /** When the service runs. */
  reach: string;
}

/** Set for the daemon that the service manager started. */
export const AS_SERVICE = "BRIGADE_SERVICE";

const UNIT = "brigade.service";
const LABEL = "brigade.daemon";

function unitFolder(env: Environment): string {
  return join(configFolder(env), "systemd/user");
}

/** A unit file takes JSON's escapes, and gives `%` a meaning. */
function unitWord(word: string): string {
  return JSON.stringify(word).replaceAll("%", "%%");
}

export const systemd: ServiceManager = {
  program: "systemctl",
  file: (env) => join(unitFolder(env), UNIT),
  link: (env) => join(unitFolder(env), "default.target.wants", UNIT),
  // systemd refuses a program whose path holds a quote, and the colon keeps it from expanding `$`.
  describe: ({ argv, variables }) => `[Unit]
Description=Brigade daemon

[Service]
ExecStart=:/usr/bin/env ${argv.map(unitWord).join(" ")}
${Object.entries(variables)
  .map(([name, value]) => `Environment=${unitWord(`${name}=${value}`)}`)
  .join("\n")}
Restart=on-failure
RestartSec=10
# A bot's run may have started the next daemon.
KillMode=process

[Install]
WantedBy=default.target
`,
  reload: ["--user", "daemon-reload"],
  start: () => ["--user", "restart", "--no-block", UNIT],
  reach: "It starts when you log in. To have it run from boot and after you log out: loginctl enable-linger",
};

function xmlString(text: string): string {
  return `<string>${Bun.escapeHTML(text)}</string>`;
}

export const launchd: ServiceManager = {
  program: "launchctl",
  file: (env) => join(env.HOME ?? "", `Library/LaunchAgents/${LABEL}.plist`),
  describe: ({ argv, variables }) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${xmlString(LABEL)}
  <key>ProgramArguments</key><array>${argv.map(xmlString).join("")}</array>
  <key>EnvironmentVariables</key>
  <dict>
${Object.entries(variables)
  .map(([name, value]) => `    <key>${name}</key>${xmlString(value)}`)
  .join("\n")}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`,
  reload: ["bootout", `gui/${process.getuid?.()}/${LABEL}`],
  start: (file) => ["bootstrap", `gui/${process.getuid?.()}`, file],
  reach: "It starts when you log in.",
};

export const serviceManager = process.platform === "darwin" ? launchd : systemd;
