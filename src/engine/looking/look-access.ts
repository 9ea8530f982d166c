import type { ProviderReply } from "../../providers/provider.js";
import { DiagnosticError, diagnosticsOf, hasErrors } from "../../syntax/diagnostic.js";
import { ObjectAccess } from "../resources/instance.js";

const LONGEST_ERROR = 400;

/** Talks to a provider about objects that may be anybody's. Its warnings and errors are not the run's. */
export class LookAccess extends ObjectAccess {
  constructor({ walk, address, providerAddress, declaration }: ObjectAccess) {
    super(walk, address, providerAddress, declaration);
  }

  override accept<Answer extends ProviderReply>(reply: Answer): Answer {
    if (hasErrors(reply.diagnostics ?? [])) throw new DiagnosticError(this.locate(reply));
    return reply;
  }

  /** Why a look failed, in one line that is fit to be recorded. */
  describe(caught: unknown): string {
    const { summary = "", detail } = diagnosticsOf(caught).find(({ severity }) => severity === "error") ?? {};
    const text = this.walk.context.secrets.mask(detail ? `${summary}: ${detail}` : summary);
    return text.replace(/\s+/g, " ").slice(0, LONGEST_ERROR);
  }
}
