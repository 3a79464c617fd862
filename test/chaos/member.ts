import { connect } from "../../src/ipc/connection.ts";
import { socketPath } from "../../src/platform/paths.ts";
import { eventually } from "../kit/eventually.ts";
import { type Actor, type Agent, Machine } from "../kit/machine.ts";
import { admit, createTeam } from "../kit/team.ts";
import type { Cluster } from "./cluster.ts";
import { type Disk, mountDisk } from "./disk.ts";
import type { Recorder } from "./history.ts";
import { Line } from "./line.ts";
import { Service, type Witness } from "./service.ts";

/** A person with one machine, one daemon and one session. */
export class Member {
  /** How often a call was refused for a full disk. */
  diskErrors = 0;

  constructor(
    readonly handle: string,
    readonly agent: Agent,
    readonly daemon: Service,
    readonly record: Recorder,
    /** Set if the daemon's store is on a disk that can be filled. */
    readonly disk: Disk | undefined,
  ) {}

  get machine() {
    return this.agent.machine;
  }

  line(actor: Actor = this.agent) {
    return new Line(actor, ({ message }) => {
      if (message.includes("The disk is full")) this.diskErrors++;
    });
  }

  surprise(text: string) {
    this.record({ type: "surprise", member: this.handle, text });
  }
}

async function listens({ state }: Machine) {
  const connection = await connect(socketPath(state)).catch(() => undefined);
  connection?.close();
  return !!connection;
}

/** The second member's store is on a disk of its own. */
export async function startTeam(handles: string[], messagesEach: number, cluster: Cluster, witness: Witness) {
  const { record } = witness;
  const keeper = new Machine();
  const members: Member[] = [];
  for (const [index, handle] of handles.entries()) {
    const machine = index === 0 ? keeper : new Machine();
    machine.env.NODE_EXTRA_CA_CERTS = cluster.certificate;
    const disk = index === 1 ? await mountDisk(machine.state, 64 + Math.ceil(messagesEach / 40)) : undefined;
    const isReady = () => listens(machine);
    const daemon = await new Service(handle, { args: ["daemon", "run"], env: machine.env, isReady }, witness).start();
    await (index === 0 ? createTeam(keeper, handle, cluster.url) : admit(keeper, handle, machine));
    await machine.liftGuards();
    await machine.owner.ok(["limits", "set", "--none"]);
    members.push(new Member(handle, await machine.session("agent"), daemon, record, disk));
  }
  for (const { machine, handle } of members) {
    const knowsAll = async () => (await machine.owner.ok(["sessions"])).sessions.length >= handles.length;
    await eventually(knowsAll, `${handle} to see the whole team`);
  }
  record({ type: "team", members: handles });
  return members;
}
