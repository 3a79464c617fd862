import { HostedTeam, type TeamLimits } from "./hosted-team.ts";
import type { News, RelayStore } from "./store.ts";
import { Turnstile } from "./turnstile.ts";

/** A page is in memory while it is read, so this bounds what thousands of devices cost that connect at once. */
const PAGES_AT_ONCE = 128;
/** A page can wait for its team's write, so no team gets all the places. */
const TEAMS_SHARE = 16;

/** A team that stays in memory until this is disposed of. */
export interface Lease extends Disposable {
  team: HostedTeam;
}

/** One opening of a store, with the teams that have been read from it. None of them outlives it. */
export class Hosting {
  readonly #pages = new Turnstile(PAGES_AT_ONCE);
  readonly #teams = new Map<string, { team: HostedTeam; leases: number }>();

  constructor(
    readonly store: RelayStore,
    private readonly limits: TeamLimits,
    private readonly report: (error: unknown) => void,
  ) {}

  get size(): number {
    return this.#teams.size;
  }

  hosts(id: string): boolean {
    return this.#teams.has(id);
  }

  hear(id: string, news: News): void {
    this.#teams.get(id)?.team.hear(news);
  }

  /** The team as it is now in the store. It has no membership if the store lacks it. */
  async lease(id: string): Promise<Lease> {
    const entry = this.#teams.getOrInsertComputed(id, () => ({
      team: new HostedTeam(this.store, id, this.limits, new Turnstile(TEAMS_SHARE, this.#pages), this.report),
      leases: 0,
    }));
    entry.leases++;
    using stack = new DisposableStack();
    stack.defer(() => {
      // Anyone can name a team, so one that does not exist must leave nothing behind.
      if (--entry.leases === 0 && !entry.team.state.membership) this.#teams.delete(id);
    });
    await entry.team.refresh();
    return Object.assign(stack.move(), { team: entry.team });
  }

  forgetIdle(): void {
    for (const [id, { leases }] of this.#teams) if (leases === 0) this.#teams.delete(id);
  }
}
