// What the journal keeps of looking for a create's object. All of it is plain JSON, and none of it is secret.

/** How objects are looked for. "name" is the guess that the planned name is the import id. */
export type LookWay = "identity" | "import_id" | "read" | "import_ids" | "read_ids" | "list" | "name";

/** What was there just before a create. */
export type FirstLook = {
  /** Absent where it failed before a way was chosen. */
  readonly way?: LookWay;
  /** A digest of what was asked. Only a look that asks the same can be compared with this one. */
  readonly query?: string;
  /** A digest of the provider's settings that say where it works, if it has any. */
  readonly place?: string;
  /** A digest of the account that was asked, where the provider tells it. */
  readonly account?: string;
  /** A digest of each object that was there, and was not in the state. Absent where the look failed. */
  readonly seen?: readonly string[];
  readonly error?: string;
};

/**
 * What makes a new object the result of one create. "stamp": its generated name holds the time of that create.
 * "put": it is just what repeating the create would leave.
 */
export type Tie = "name" | "tags" | "parent" | "stamp" | "put";

/** One argument in which an object is not as it was planned. Both sides are JSON text, masked and cut short. */
export type Difference = {
  readonly attribute: string;
  readonly planned: string;
  readonly found: string;
  readonly forcesReplacement?: boolean;
  /** The argument tells which object this is, as a name does, and has another value. */
  readonly identifies?: boolean;
};

/** An object that could be a create's result. */
export type Candidate = {
  /** What to type after `-adopt=`. */
  readonly id: string;
  readonly differences: readonly Difference[];
  /** It was there before the create. */
  readonly isEarlier?: boolean;
};

export type Verdict =
  /** A new object is tied to the create. */
  | "taken"
  /** Nothing is there that could be its result. */
  | "absent"
  /** Its object is there, and is still being set up. */
  | "not_ready"
  /** Its object is there, and was not ready an hour after the create. */
  | "never_ready"
  /** The object that fits was there before the create. */
  | "earlier"
  /** The object that has its name is in the state, under another address. */
  | "in_state"
  /** More objects fit than there are creates to explain them. */
  | "several"
  /** Nothing ties the new object to the create. */
  | "untied"
  /** The new object differs from the plan in a way that a half-made one would not. */
  | "unfit"
  /** The first look failed, was never made, or asked something else. */
  | "no_first_look"
  /** The provider now works in another account, or under another configuration. */
  | "elsewhere"
  /** The way to look is a guess, or a rule that only offers. */
  | "only_offered"
  /** Another object has taken the create's address since. */
  | "address_taken"
  | "look_failed"
  | "no_way";

/** The outcome of a look after the create. */
export type SecondLook = {
  readonly way?: LookWay;
  readonly verdict: Verdict;
  /** With "taken" and "not_ready", just that object. */
  readonly candidates: readonly Candidate[];
  readonly tie?: Tie;
  readonly error?: string;
  /** The form of the type's import id, where a rule tells it. */
  readonly idForm?: string;
};
