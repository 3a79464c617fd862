/** From a first line of dashes to the next, or to the end, since some readers need no second one. */
const HEADER = /^\s*---.*\n([\s\S]*?)(?:\n---|$)/;
const SETTING_LINE = /^["']?([\w-]+)["']?[ \t]*:(.*)$/gm;

type Setting = [name: string, value: string];

/**
 * The settings at the top of a skill, as any harness might read them: some parse YAML, and some go line by line,
 * which also works where the YAML is broken. So one name may come more than once.
 */
export function settingsOf(text: string): Setting[] {
  const header = HEADER.exec(text.replace(/\r\n?/g, "\n"))?.[1] ?? "";
  return [...asYaml(header), ...asLines(header)];
}

function asYaml(header: string): Setting[] {
  try {
    const settings = Bun.YAML.parse(header);
    const entries = typeof settings === "object" ? Object.entries(settings ?? {}) : [];
    return entries.map(([name, value]) => [name, value instanceof Object ? "" : String(value)]);
  } catch {
    return [];
  }
}

function asLines(header: string): Setting[] {
  return [...header.matchAll(SETTING_LINE)].map(([, name = "", value = ""]) => [
    name,
    value.replace(/["'\s]|#.*/g, ""),
  ]);
}
