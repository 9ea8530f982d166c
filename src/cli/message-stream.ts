import manifest from "../../package.json" with { type: "json" };
import { TERRAFORM_VERSION } from "../config/version.js";
import type { Diagnostic } from "../syntax/diagnostic.js";
import { stringifyJson } from "../values/json-text.js";
import type { BufferedOutput } from "./output.js";
import { diagnosticToJson } from "./render/diagnostic.js";

/** Terraform's machine-readable output: one JSON message a line, the first of which gives the version. */
export class MessageStream {
  constructor(private readonly output: BufferedOutput) {
    this.send("version", `cairn ${manifest.version}`, {
      terraform: TERRAFORM_VERSION,
      cairn: manifest.version,
      ui: "1.3",
    });
  }

  send(type: string, message: string, fields: object = {}, level: "info" | "warn" | "error" = "info"): void {
    this.output.line(JSON.stringify({ ...envelope(message, level), ...fields, type }));
  }

  /** Like `send`, but slower, for fields with numbers that `JSON.stringify` would round. */
  sendExact(type: string, message: string, fields: object, level: "info" | "warn" | "error" = "info"): void {
    this.output.line(stringifyJson({ ...envelope(message, level), ...fields, type }));
  }

  diagnostic(diagnostic: Diagnostic, fields: object = {}): void {
    const [label, level] = diagnostic.severity === "error" ? ["Error", "error" as const] : ["Warning", "warn" as const];
    this.send(
      "diagnostic",
      `${label}: ${diagnostic.summary}`,
      { ...fields, diagnostic: diagnosticToJson(diagnostic) },
      level,
    );
  }
}

const envelope = (message: string, level: string) => ({
  "@level": level,
  "@message": message,
  "@module": "terraform.ui",
  "@timestamp": new Date().toISOString().replace("Z", "000Z"),
});
