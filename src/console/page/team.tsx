import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useLive, useRun } from "./live.ts";
import { Action, Age, Badge, Empty, Form, Loaded, Opener, Secret, Section, Time } from "./parts.tsx";
import type { Member, Results } from "./results.ts";

function Invite(): VNode {
  const run = useRun();
  const [made, setMade] = useState<Results["team invite"]>();
  if (made) {
    return (
      <>
        <p>
          Have {made.handle} run <code>brigade team join</code> in the project's folder and paste this. It works once,
          until <Time at={made.expires_at} />. Treat it as a password.
        </p>
        {made.forge_access === "invited" && <p>The forge has also invited them to the repository.</p>}
        {made.relay_is_local && (
          <p class="muted">
            Other machines cannot reach this relay's address. Change it with <code>brigade team move URL</code>.
          </p>
        )}
        <Secret text={made.invite} />
      </>
    );
  }
  return (
    <Form
      submit="Make the invite"
      run={({ handle, login }) => run("team invite", { handle, login: login || undefined }).then(setMade)}
    >
      <label>
        Their handle <input name="handle" required autocomplete="off" />
      </label>
      <label>
        Forge login, for a team on a repository
        <input name="login" placeholder="That account gets write access" autocomplete="off" />
      </label>
    </Form>
  );
}

function Revoke({ handle, device }: { handle: string; device?: string }): VNode {
  const run = useRun();
  const whom = device ? `this device of ${handle}` : handle;
  return (
    <Opener label={device ? "Revoke device" : "Revoke"} title={`Revoke ${whom}?`} kind="quiet">
      {(close) => (
        <>
          <p>They can read nothing that follows, and can come back only with a new invite.</p>
          <div class="actions">
            <button type="button" onClick={close}>
              Cancel
            </button>
            <Action kind="danger" run={() => run("team revoke", { handle, device }).then(close)}>
              Revoke {whom}
            </Action>
          </div>
        </>
      )}
    </Opener>
  );
}

function MemberRow({ handle, status, keeper, devices }: Member): VNode {
  const isSelf = devices.some(({ is_self }) => is_self);
  return (
    <li>
      <span class="who">
        <strong>{handle}</strong> {isSelf && <span class="muted">you</span>} {keeper && <Badge state="keeper" />}
      </span>
      <ul class="grow stack">
        {devices.map(({ device_id, machine, status, is_self }) => (
          <li key={device_id}>
            <Badge state={status} /> <bdi>{machine}</bdi> <code class="muted">{device_id}</code>
            {devices.length > 1 && !is_self && status !== "revoked" && <Revoke handle={handle} device={device_id} />}
          </li>
        ))}
      </ul>
      {status === "active" ? !isSelf && <Revoke handle={handle} /> : <Badge state={status} />}
    </li>
  );
}

function Members({ members, invites }: Results["team members"]): VNode {
  const run = useRun();
  return (
    <ul class="rows">
      {members.map((member) => (
        <MemberRow key={member.principal_ref} {...member} />
      ))}
      {invites.map(({ handle, device_id, expires_at }) => (
        <li key={device_id}>
          <strong class="who">{handle}</strong>
          <span class="grow muted">
            <Badge state="invited" /> until <Time at={expires_at} />
          </span>
          <Action run={() => run("team revoke", { handle, device: device_id })}>Cancel invite</Action>
        </li>
      ))}
    </ul>
  );
}

function Sessions({ sessions, not_listed }: Results["sessions"]): VNode {
  if (sessions.length === 0) {
    return (
      <Empty title="No session is live">
        Run <code>brigade setup</code> once, then start a coding agent in the project's folder.
      </Empty>
    );
  }
  // The operation lists the latest first, which would have the rows jump about as agents work.
  const byMember = sessions.toSorted(
    (a, b) => a.handle.localeCompare(b.handle) || a.session_name.localeCompare(b.session_name, "en", { numeric: true }),
  );
  return (
    <ul class="rows">
      {byMember.map(({ session_id, session_name, handle, bot, harness, state, doing }) => (
        <li key={session_id}>
          <strong class="who">{bot ? `${handle}/${bot}` : handle}</strong>
          <span class="grow">
            <bdi>{session_name}</bdi>{" "}
            <span class="muted">
              · <bdi>{harness}</bdi> · <code>{session_id}</code>
            </span>
            {doing && <p class="muted">{doing}</p>}
          </span>
          <Badge state={state}>{state === "waiting" ? "waiting for owner" : state}</Badge>
        </li>
      ))}
      {not_listed > 0 && <li class="muted">And {not_listed} more.</li>}
    </ul>
  );
}

function Bots({ bots }: Results["bot list"]): VNode {
  if (bots.length === 0) {
    return (
      <Empty title="No bot yet">
        A session takes a lasting role with <code>brigade session set --bot NAME</code>.
      </Empty>
    );
  }
  return (
    <ul class="rows">
      {bots.map(({ bot, state, started_by, command }) => (
        <li key={bot}>
          <strong class="who">{bot}</strong>
          <span class="grow muted">
            {command && <code>{command}</code>} {started_by.length > 0 && `started by ${started_by.join(", ")}`}
          </span>
          <Badge state={state} />
        </li>
      ))}
    </ul>
  );
}

export function TeamView(): VNode {
  const sessions = useLive("sessions");
  const invite = (
    <Opener label="Invite" title="Invite a person" kind="primary">
      {() => <Invite />}
    </Opener>
  );
  return (
    <>
      <Age seconds={sessions.data?.age_seconds} />
      <Section title="Members" action={invite}>
        <Loaded live={useLive("team members")}>{(data) => <Members {...data} />}</Loaded>
      </Section>
      <Section title="Sessions">
        <Loaded live={sessions}>{(data) => <Sessions {...data} />}</Loaded>
      </Section>
      <Section title="Bots">
        <Loaded live={useLive("bot list")}>{(data) => <Bots {...data} />}</Loaded>
      </Section>
    </>
  );
}
