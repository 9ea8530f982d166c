import {
  Event,
  ExitedEvent,
  InitializedEvent,
  OutputEvent,
  DebugSession as ProtocolSession,
  Response,
  TerminatedEvent,
} from "@vscode/debugadapter";
import type { DebugProtocol } from "@vscode/debugprotocol";
import { EventEmitter } from "eventemitter3";
import { DiagnosticError, fail } from "../../syntax/diagnostic.js";
import { Debuggee, THREAD } from "./debuggee.js";
import { type LaunchEvents, type Launcher, readLaunch } from "./launch.js";
import type { ClientOrigin } from "./requests.js";

const CAPABILITIES: DebugProtocol.Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsConditionalBreakpoints: true,
  supportsFunctionBreakpoints: true,
  supportsExceptionFilterOptions: true,
  supportsExceptionInfoRequest: true,
  supportsEvaluateForHovers: true,
  supportsClipboardContext: true,
  supportsCompletionsRequest: true,
  supportsStepBack: true,
  supportsTerminateRequest: true,
  exceptionBreakpointFilters: [{ filter: "failure", label: "Failures", default: true, supportsCondition: true }],
};

const REFUSAL_ID = 1;

/** Serves one launch over the Debug Adapter Protocol. */
export class Adapter extends ProtocolSession {
  /** Resolves once the editor has left and the run is over. It rejects for a bug. */
  readonly ended: Promise<void>;
  #end = (_outcome?: Promise<void>): void => {};
  #origin: ClientOrigin = { line: 1, column: 1 };
  #launched?: Debuggee;

  constructor(private readonly launcher: Launcher) {
    super();
    this.ended = new Promise((resolve) => {
      this.#end = resolve;
    });
  }

  /** Replaces the shutdown of @vscode/debugadapter, which exits the process even while calls are under way. */
  override shutdown(): void {
    this.#end(this.#launched?.quit());
  }

  /** Replaces the dispatch of @vscode/debugadapter, which reports success for unsupported requests and awaits nothing. */
  protected override dispatchRequest(request: DebugProtocol.Request): void {
    const response: DebugProtocol.Response = new Response(request);
    const succeed = (body: unknown): void => {
      response.body = body;
      this.sendResponse(response);
      // Only now can breakpoints be checked against the run's files.
      if (request.command === "launch") this.sendEvent(new InitializedEvent());
      if (request.command === "disconnect") this.shutdown();
    };
    const refuse = (caught: unknown): void => {
      const _text = caught instanceof DiagnosticError ? caught.message : `cairn cannot answer this request: ${caught}`;
      const showUser = request.command === "launch";
      this.sendErrorResponse(response, { id: REFUSAL_ID, format: "{_text}", variables: { _text }, showUser });
    };
    this.#answer(request).then(succeed, refuse);
  }

  get #debuggee(): Debuggee {
    return this.#launched ?? fail("Nothing is launched", 'Send "launch" first.');
  }

  async #answer({ command, arguments: given = {} }: DebugProtocol.Request): Promise<unknown> {
    switch (command) {
      case "initialize":
        if (given.pathFormat === "uri") fail("cairn takes paths, not URIs");
        this.#origin = { line: Number(given.linesStartAt1 ?? true), column: Number(given.columnsStartAt1 ?? true) };
        return CAPABILITIES;
      case "launch":
        return this.#launch(given);
      case "setBreakpoints":
      case "setFunctionBreakpoints":
      case "setExceptionBreakpoints":
      case "source":
        return (await this.#debuggee.opened).handlers[command](given);
      case "configurationDone":
        return this.#debuggee.begin();
      case "threads":
        return { threads: [THREAD] };
      case "evaluate":
        if (given.context === "repl" && this.#debuggee.answer(given.expression))
          return { result: "", variablesReference: 0 };
        return (await this.#debuggee.paused()).evaluate(given);
      case "stackTrace":
      case "scopes":
      case "variables":
      case "completions":
      case "exceptionInfo":
        return (await this.#debuggee.paused())[command](given);
      case "continue":
        await this.#debuggee.move((session) => session.forward("continue"));
        return { allThreadsContinued: true };
      case "next":
      case "stepIn":
        return this.#debuggee.move((session) => session.forward("step"));
      case "stepOut":
        return this.#debuggee.move((session) => session.stepOut());
      case "stepBack":
        return this.#debuggee.move((session) => session.backward("step"));
      case "reverseContinue":
        return this.#debuggee.move((session) => session.backward("continue"));
      case "pause":
        return this.#debuggee.pause();
      case "terminate":
      case "disconnect":
        return this.#launched?.quit();
      default:
        return fail(`cairn does not support the request "${command}"`);
    }
  }

  async #launch(given: Readonly<Record<string, unknown>>): Promise<void> {
    if (this.#launched) fail("A run is launched already", "Start another adapter for another run.");
    const debuggee = new Debuggee(this.launcher, readLaunch(given), this.#origin, this.#eventsForEditor());
    this.#launched = debuggee;
    debuggee.exited.catch(() => this.shutdown());
    await debuggee.opened;
  }

  #eventsForEditor(): LaunchEvents {
    const events: LaunchEvents = new EventEmitter();
    events.on("output", (category, text) => this.sendEvent(new OutputEvent(text, category)));
    events.on("stopped", (body) => this.sendEvent(new Event("stopped", body)));
    events.on("exited", (status) => {
      this.sendEvent(new ExitedEvent(status));
      this.sendEvent(new TerminatedEvent());
    });
    return events;
  }
}
