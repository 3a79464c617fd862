import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useLive, useRun } from "./live.ts";
import { Action, Age, Badge, Dialog, Empty, Form, Loaded, Opener, Section, Time } from "./parts.tsx";
import type { Reservation, Results, Task } from "./results.ts";

const COLUMNS: [Task["state"], string][] = [
  ["OPEN", "Open"],
  ["ACTIVE", "Active"],
  ["BLOCKED", "Blocked"],
  ["DONE", "Done"],
  ["DROPPED", "Dropped"],
];
const PAGE = 8;

function AddTask({ onAdded }: { onAdded(): void }): VNode {
  const run = useRun();
  const add = ({ title, brief, after }: Record<string, string>): Promise<void> =>
    run("task add", { title, brief, after: after?.trim() || undefined }).then(onAdded);
  return (
    <Form submit="Add the task" run={add}>
      <label>
        Title <input name="title" required autocomplete="off" />
      </label>
      <label>
        Brief <textarea name="brief" rows={5} />
      </label>
      <label>
        Tasks that it waits for <input name="after" placeholder="Their ids, if any" autocomplete="off" />
      </label>
    </Form>
  );
}

function History({ activity }: Results["log"]): VNode {
  return (
    <ol class="rows">
      {activity.map(({ at, handle, type, detail }, index) => (
        <li key={index}>
          <strong>{handle}</strong> <Badge state={type} /> <span class="grow">{detail}</span>
          <span class="muted">
            <Time at={at} />
          </span>
        </li>
      ))}
    </ol>
  );
}

function Passage({ title, text }: { title: string; text?: string | null }): VNode | null {
  if (!text) return null;
  return (
    <div>
      <h3>{title}</h3>
      <p class="prose">{text}</p>
    </div>
  );
}

function TaskDialog({ task: { task_id: id, title }, onClose }: { task: Task; onClose(): void }): VNode {
  const run = useRun();
  const history = useLive("log", { task: id, limit: 100 });
  return (
    <Dialog title={title} onClose={onClose}>
      <Loaded live={useLive("task show", { id })}>
        {({ state, requester, holder, brief, done_criteria, note }) => (
          <>
            <p class="muted">
              <Badge state={state} /> <code>{id}</code> · asked by {requester} {holder && `· with ${holder}`}
            </p>
            <Passage title="Brief" text={brief} />
            <Passage title="Done when" text={done_criteria} />
            <Passage title={`Note from ${note?.by}`} text={note?.text} />
            <h3>History</h3>
            <Loaded live={history}>{(data) => <History {...data} />}</Loaded>
            {state !== "DONE" && state !== "DROPPED" && (
              <div class="actions">
                {holder && <Action run={() => run("task reopen", { id })}>Reopen</Action>}
                <Action kind="danger" run={() => run("task drop", { id })}>
                  Drop
                </Action>
              </div>
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

interface ColumnProps {
  state: Task["state"];
  title: string;
  reservations: Reservation[];
  onChoose(task: Task): void;
}

function Column({ state, title, reservations, onChoose }: ColumnProps): VNode {
  const [limit, setLimit] = useState(PAGE);
  return (
    <Loaded live={useLive("board", { state, limit })}>
      {({ tasks, counts, not_listed }) => (
        <section class="column">
          <h2>
            {title} <span class="muted">{counts[state]}</span>
          </h2>
          {tasks.map((task) => (
            <button key={task.task_id} type="button" class="panel task" onClick={() => onChoose(task)}>
              <strong class="clamped">{task.title}</strong>
              <span class="spread muted">
                <code>{task.task_id}</code>
                {task.holder && (
                  <Badge state={task.holder_offline ? "warn" : state}>
                    {task.holder + (task.holder_offline ? ", offline" : "")}
                  </Badge>
                )}
              </span>
              {task.after.length > 0 && <span class="muted">after {task.after.join(", ")}</span>}
              {task.blocked_why?.startsWith("after") === false && <span class="muted">{task.blocked_why}</span>}
              {reservations
                .filter(({ task_id }) => task_id === task.task_id)
                .map(({ path }) => (
                  <code key={path} class="muted clipped" title={path}>
                    {path.replace(/^.+\/(?=.)/, "…/")}
                  </code>
                ))}
            </button>
          ))}
          {not_listed > 0 && (
            <button type="button" class="quiet" onClick={() => setLimit(limit * 3)}>
              {not_listed} more
            </button>
          )}
        </section>
      )}
    </Loaded>
  );
}

export function Board(): VNode {
  const [chosen, setChosen] = useState<Task>();
  const board = useLive("board", { limit: 1 });
  const { reservations = [], not_listed = 0 } = useLive("reserve", { list: true }).data ?? {};
  return (
    <>
      <div class="spread">
        <p class="muted">Agents claim open tasks by themselves, within their owners' limits.</p>
        <Opener label="Add task" title="Add a task" kind="primary">
          {(close) => <AddTask onAdded={close} />}
        </Opener>
      </div>
      <Age seconds={board.data?.age_seconds} />
      {board.data?.members
        .filter(({ status }) => status === "PAUSE")
        .map(({ handle, pause_reason }) => (
          <p key={handle}>
            <Badge state="warn">{`${handle} is paused (${pause_reason})`}</Badge> Their agents take no task.
          </p>
        ))}
      <Loaded live={board}>
        {({ tasks }) =>
          tasks.length === 0 ? (
            <Empty title="No task yet">Add one, and a teammate's agent with room to spare is woken for it.</Empty>
          ) : (
            <div class="columns">
              {COLUMNS.map(([state, title]) => (
                <Column key={state} state={state} title={title} reservations={reservations} onChoose={setChosen} />
              ))}
            </div>
          )
        }
      </Loaded>
      {reservations.length > 0 && (
        <Section title="Reserved paths">
          <ul class="rows">
            {reservations.map(({ path, holder, task_id }) => (
              <li key={holder + path}>
                <code class="grow">{path}</code> <code class="muted">{task_id}</code> <strong>{holder}</strong>
              </li>
            ))}
            {not_listed > 0 && <li class="muted">And {not_listed} more.</li>}
          </ul>
        </Section>
      )}
      {chosen && <TaskDialog task={chosen} onClose={() => setChosen(undefined)} />}
    </>
  );
}
