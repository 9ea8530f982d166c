/** An object's attribute, or a map key or position. A path never goes into a set. */
export type PathStep = { readonly attribute: string } | { readonly key: string | number };

export type Path = readonly PathStep[];

/** An error in a value. It has no source range: the caller knows where the value came from, and adds one. */
export class ValueError extends Error {
  constructor(
    message: string,
    readonly path: Path = [],
  ) {
    // try() and can() make these routine, and nobody sees their stack.
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = limit;
  }
}

/** The name, key or position that a step takes. */
export const stepKey = (step: PathStep): string | number => ("attribute" in step ? step.attribute : step.key);

/** As it would be written after a reference: `tags["owner"]`, `disk[0].label`. */
export function formatPath(path: Path): string {
  return path
    .map((step, index) => {
      if ("attribute" in step) return index === 0 ? step.attribute : `.${step.attribute}`;
      return `[${JSON.stringify(step.key)}]`;
    })
    .join("");
}

/** Puts a step in front of a ValueError's path, for a container to throw when one of its members has failed. */
export function beneath(step: PathStep, caught: unknown): unknown {
  return caught instanceof ValueError ? new ValueError(caught.message, [step, ...caught.path]) : caught;
}

/** The message, led by the place if the problem is inside the value. */
export function describeProblem(problem: ValueError): string {
  return problem.path.length === 0 ? problem.message : `at ${formatPath(problem.path)}, ${problem.message}`;
}
