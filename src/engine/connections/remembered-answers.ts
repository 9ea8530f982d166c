import { addToGroup } from "../../values/group-by.js";
import { identical } from "../../values/identical.js";
import type { Value } from "../../values/value.js";

/** A call that only reads. Two are the same if all three parts are. */
export interface Question {
  /** The kind of call and the address that it serves. */
  readonly subject: string;
  /** Those of the provider. */
  readonly settings: Value;
  readonly argument: Value;
}

/** What providers have answered in one round, so that a round that is planned again asks nothing twice. */
export class RememberedAnswers {
  readonly #bySubject = new Map<string, (Question & { readonly reply: unknown })[]>();

  async ask<Reply>(question: Question, call: () => Promise<Reply>): Promise<Reply> {
    const { subject, settings, argument } = question;
    const earlier = this.#bySubject
      .get(subject)
      ?.find((it) => identical(it.settings, settings) && identical(it.argument, argument));
    // The subject names the kind of call, and so decides the type of its reply.
    if (earlier) return earlier.reply as Reply;
    const reply = await call();
    addToGroup(this.#bySubject, subject, { ...question, reply });
    return reply;
  }
}
