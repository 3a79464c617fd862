// Runs in OpenCode's server. It keeps the process's conversations apart, and lets only the one on screen be woken.
import { Link } from "../plugin/link.js";

/** @import { Settings } from "../plugin/link.js" */
/** @import { Client } from "./host.ts" */
/** @typedef {{ id: string, link: Link, busy: boolean, failed: boolean }} Conversation */
/** @typedef {{ conversation: Conversation, subagent: boolean }} Place */

export class Conversations {
  /** @type {Map<string, Promise<Place | undefined>>} */
  #places = new Map();
  #hasTerminal = false;
  /** @type {Conversation | undefined} */
  #onScreen;

  /**
   * @param {Settings} settings
   * @param {Client} client
   */
  constructor(settings, client) {
    this.settings = settings;
    this.client = client;
    const channel = new BroadcastChannel("brigade");
    let switched = Promise.resolve();
    channel.onmessage = ({ data }) => {
      this.#hasTerminal = true;
      switched = switched.then(() => this.#show(data.shown));
    };
    channel.unref();
    // The terminal may have spoken before this was loaded.
    channel.postMessage("what is shown?");
  }

  /**
   * The top-level conversation that a session is, or works for. Undefined if OpenCode cannot say.
   * @param {string} id
   * @returns {Promise<Place | undefined>}
   */
  placeOf(id) {
    const place = this.#places.get(id) ?? this.#lookUp(id).catch(() => void this.#places.delete(id));
    this.#places.set(id, place);
    return place;
  }

  /**
   * @param {Conversation} conversation
   * @returns {void}
   */
  endTurn(conversation) {
    conversation.busy = false;
    if (!conversation.link.inTurn) return;
    void conversation.link.endTurn(!conversation.failed);
    if (conversation === this.#onScreen) this.#listen(conversation);
    else if (this.#hasTerminal) void this.#leave(conversation);
  }

  /**
   * @param {string} id
   * @returns {Promise<void>}
   */
  async remove(id) {
    const place = await this.#places.get(id);
    this.#places.delete(id);
    if (!place || place.subagent) return;
    place.conversation.link.inTurn = false;
    await this.#leave(place.conversation);
  }

  /**
   * @param {string} id
   * @returns {Promise<Place | undefined>}
   */
  async #lookUp(id) {
    const { data } = await this.client.session.get({ path: { id }, throwOnError: true });
    if (data.parentID) {
      const parent = await this.placeOf(data.parentID);
      return parent && { ...parent, subagent: true };
    }
    const link = new Link(this.settings, () => ({
      nativeId: id,
      cwd: data.directory,
      wakeable: this.#onScreen?.id === id,
      attended: this.#hasTerminal,
    }));
    return { conversation: { id, link, busy: false, failed: false }, subagent: false };
  }

  /**
   * @param {string | undefined} id
   * @returns {Promise<void>}
   */
  async #show(id) {
    const next = id ? (await this.placeOf(id))?.conversation : undefined;
    if (next === this.#onScreen) return;
    // The next conversation takes over the session only if this one has ended by then.
    if (this.#onScreen) await this.#leave(this.#onScreen);
    this.#onScreen = next;
    if (next) this.#listen(next);
  }

  /**
   * A turn that is under way goes on, and its end comes back here.
   * @param {Conversation} conversation
   * @returns {Promise<void>}
   */
  async #leave({ link }) {
    link.stopListening();
    if (!link.inTurn) await link.tell({ kind: "end" });
  }

  /**
   * @param {Conversation} conversation
   * @returns {void}
   */
  #listen(conversation) {
    conversation.link.listen({
      isIdle: () => !conversation.busy,
      startTurn: (text) => this.#prompt(conversation.id, text),
    });
  }

  /**
   * Without `agent`, a session that its person left in Plan would wake in Build.
   * @param {string} id
   * @param {string} text
   * @returns {Promise<void>}
   */
  async #prompt(id, text) {
    const request = { path: { id }, throwOnError: true };
    const { agent, model } = (await this.client.session.get(request)).data;
    const body = {
      agent,
      model: model && { providerID: model.providerID, modelID: model.id },
      variant: model?.variant,
      parts: [{ type: "text", text, metadata: { brigade: true } }],
    };
    await this.client.session.promptAsync({ ...request, body });
  }
}
