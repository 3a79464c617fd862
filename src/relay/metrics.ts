import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { SECOND } from "../core/time.ts";
import type { Observer, Relay } from "./relay.ts";
import type { Taken } from "./submission.ts";

/** One node's figures for Prometheus. None has a team or a device in its labels. */
export class Metrics implements Observer {
  readonly #registry = new Registry();
  readonly #accepted = new Counter(this.#named("events_accepted_total", "Events that are on disk."));
  readonly #handedOut = new Counter(this.#named("events_delivered_total", "Events that were sent to devices."));
  readonly #problems = new Counter(this.#named("problems_total", "Failures of the store, or of the relay itself."));
  readonly #refusals = new Counter({ ...this.#named("refusals_total", "Appends refused."), labelNames: ["reason"] });
  readonly #appendTime = new Histogram({
    ...this.#named("append_seconds", "From an append's arrival until it is on disk."),
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5],
  });

  constructor(private readonly onProblem: (error: unknown) => void) {}

  watch(relay: Relay): void {
    this.#gauge(this.#named("links", "Open links."), () => relay.counts.links);
    this.#gauge(this.#named("teams", "Teams in memory."), () => relay.counts.teams);
    this.#gauge(this.#named("ready", "1 while the store is open."), () => Number(relay.counts.isReady));
    this.#gauge(this.#named("resident_memory_bytes", "Resident memory."), () => process.memoryUsage.rss());
  }

  problem(error: unknown): void {
    this.#problems.inc();
    this.onProblem(error);
  }

  appended({ accepted, refusal }: Taken, milliseconds: number): void {
    this.#accepted.inc(accepted);
    if (refusal) this.#refusals.inc({ reason: refusal });
    this.#appendTime.observe(milliseconds / SECOND);
  }

  handedOut(events: number): void {
    this.#handedOut.inc(events);
  }

  async response(): Promise<Response> {
    return new Response(await this.#registry.metrics(), { headers: { "content-type": this.#registry.contentType } });
  }

  #named(name: string, help: string): Named {
    return { name: `brigade_relay_${name}`, help, registers: [this.#registry] };
  }

  #gauge(named: Named, read: () => number): void {
    const gauge: Gauge = new Gauge({ ...named, collect: () => gauge.set(read()) });
  }
}

interface Named {
  name: string;
  help: string;
  registers: Registry[];
}
