import type { Dice } from "../kit/simulation/dice.ts";
import type { Member } from "./member.ts";

const RACERS = 4;

/** Adds tasks to one team's board, and has several members claim each at the same moment. */
export class Races {
  readonly #players;
  #undecided: string | undefined;

  constructor(
    team: Member[],
    private readonly dice: Dice,
  ) {
    this.#players = team.map((member) => ({ member, agent: member.line(), owner: member.line(member.machine.owner) }));
  }

  /** Races for a new task, or for the last one again if its every claim fell into an outage. */
  async raceOnce() {
    this.#undecided ??= await this.#add();
    if (this.#undecided && (await this.#race(this.#undecided))) this.#undecided = undefined;
  }

  async finish() {
    while (this.#undecided) await Promise.all([this.raceOnce(), Bun.sleep(100)]);
  }

  async recordBoards() {
    for (const { member, owner } of this.#players) {
      const { result } = await owner.insist("board", { limit: 100_000 });
      const tasks = result.tasks.map(({ task_id, state, holder }) => ({ task: task_id, state, holder }));
      member.record({ type: "board", member: member.handle, tasks });
    }
  }

  async #add(): Promise<string | undefined> {
    const { member, owner } = this.#players[this.dice.below(this.#players.length)];
    const { result, error } = await owner.insist("task add", { title: `Task ${this.dice.id(6)}`, brief: "Do it." });
    if (error) member.surprise(`task add: ${error.message}`);
    else member.record({ type: "added", member: member.handle, task: result.task_id });
    return result?.task_id;
  }

  /** Whether anyone learnt who won. */
  async #race(task: string) {
    const players = [...this.#players];
    const draw = () => players.splice(this.dice.below(players.length), 1)[0];
    const racers = Array.from({ length: Math.min(RACERS, players.length) }, draw);
    const finishes = !this.dice.oneIn(10);
    return (await Promise.all(racers.map((player) => this.#claim(player, task, finishes)))).includes(true);
  }

  async #claim({ member, agent }, task: string, finishes: boolean) {
    const { ok, error } = await agent.call("task claim", { id: task });
    const claimed = { type: "claimed", member: member.handle, task };
    if (ok) member.record({ ...claimed, outcome: "won" });
    else if (error.code === "conflict") member.record({ ...claimed, outcome: "lost", holder: error.holder });
    else if (error.code === "unavailable") member.record({ ...claimed, outcome: "unknown" });
    // A task that is not found has yet to reach this member.
    else if (error.code !== "not_found") member.surprise(`task claim ${task}: ${error.message}`);
    if (ok && finishes) await this.#complete({ member, agent }, task);
    return ok || !["unavailable", "not_found"].includes(error.code);
  }

  async #complete({ member, agent }, task: string) {
    const done = await agent.insist("task done", { id: task, note: "Done." });
    if (done.ok) member.record({ type: "done", member: member.handle, task });
    else member.surprise(`task done ${task}: ${done.error.message}`);
  }
}
