import type { Dice } from "../kit/simulation/dice.ts";
import type { TaskLine } from "./history.ts";
import type { Member } from "./member.ts";

const RACERS = 4;

/** Adds tasks to one team's board, and has several members claim each at the same moment. */
export class Races {
  readonly #players;

  constructor(
    team: Member[],
    private readonly dice: Dice,
  ) {
    this.#players = team.map((member) => ({ member, agent: member.line(), owner: member.line(member.machine.owner) }));
  }

  async addAndRace() {
    const { member, owner } = this.#players[this.dice.below(this.#players.length)];
    const { result, error } = await owner.insist("task add", { title: `Task ${this.dice.id(6)}`, brief: "Do it." });
    if (error) return member.surprise(`task add: ${error.message}`);
    member.record({ type: "added", member: member.handle, task: result.task_id });
    await this.#race(result.task_id);
  }

  /** For tasks whose every claim fell into an outage. */
  async raceForOpen() {
    for (const { task, state } of await this.#boardOf(this.#players[0])) if (state === "OPEN") await this.#race(task);
  }

  async recordBoards() {
    for (const player of this.#players) {
      const { handle: member, record } = player.member;
      record({ type: "board", member, tasks: await this.#boardOf(player) });
    }
  }

  async #race(task: string) {
    const players = [...this.#players];
    const draw = () => players.splice(this.dice.below(players.length), 1)[0];
    const racers = Array.from({ length: Math.min(RACERS, players.length) }, draw);
    const finishes = !this.dice.oneIn(10);
    await Promise.all(racers.map((player) => this.#claim(player, task, finishes)));
  }

  async #claim({ member, agent }, task: string, finishes: boolean) {
    const { ok, error } = await agent.call("task claim", { id: task });
    const claimed = { type: "claimed", member: member.handle, task };
    if (ok) member.record({ ...claimed, outcome: "won" });
    else if (error.code === "conflict") member.record({ ...claimed, outcome: "lost", holder: error.holder });
    else if (error.code === "unavailable") member.record({ ...claimed, outcome: "unknown" });
    // A task that is not found has yet to reach this member.
    else if (error.code !== "not_found") member.surprise(`task claim ${task}: ${error.message}`);
    if (!ok || !finishes) return;
    const done = await agent.insist("task done", { id: task, note: "Done." });
    if (done.ok) member.record({ type: "done", member: member.handle, task });
    else member.surprise(`task done ${task}: ${done.error.message}`);
  }

  async #boardOf({ owner }): Promise<TaskLine[]> {
    const { result } = await owner.insist("board", { limit: 100_000 });
    return result.tasks.map(({ task_id, state, holder }) => ({ task: task_id, state, holder }));
  }
}
