import type { TestFileResult, TestRunResult } from "../../engine/testing/results.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
import { renderDiagnostics } from "../render/diagnostic.js";
import { createStyle } from "../render/style.js";
import { countOf } from "./summary.js";

type Attributes = Readonly<Record<string, string | number | undefined>>;

/** XML 1.0 has no way to write these. */
const UNWRITABLE = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

const writable = (text: string): string => text.replace(UNWRITABLE, "\ufffd");

const escaped = (text: string): string => writable(text).replace(/[&<>"\t\n\r]/g, (it) => `&#${it.charCodeAt(0)};`);

function element(name: string, attributes: Attributes, content: string): string {
  const written = Object.entries(attributes).flatMap(([key, it]) =>
    it === undefined ? [] : ` ${key}="${escaped(String(it))}"`,
  );
  return `<${name}${written.join("")}>${content}</${name}>`;
}

const characterData = (text: string): string =>
  text && `<![CDATA[${writable(text).replaceAll("]]>", "]]]]><![CDATA[>")}]]>`;

const rendered = (diagnostics: readonly Diagnostic[]): string =>
  characterData(renderDiagnostics(diagnostics, createStyle(false)));

function nested(children: readonly string[], depth: number): string {
  const margin = `\n${"  ".repeat(depth)}`;
  return children.length === 0 ? "" : children.map((child) => `${margin}  ${child}`).join("") + margin;
}

const systemError = (diagnostics: readonly Diagnostic[]): string[] =>
  diagnostics.length > 0 ? [element("system-err", {}, rendered(diagnostics))] : [];

function failureMessage({ assertions: { count, failed }, diagnostics }: TestRunResult): string | undefined {
  const [first] = failed;
  if (!first) return diagnostics.find(({ severity }) => severity === "error")?.summary;
  return `${failed.length} of ${count} assertions failed${failed.length > 1 ? ", including" : ""}: ${first.detail}`;
}

function skipped({ runs, diagnostics }: TestFileResult): string {
  const cause = runs.find(({ status }) => status === "error");
  if (cause) {
    const reason = `Previous testcase "${cause.name}" ended in error, which caused the remaining tests in the file to be skipped`;
    return element("skipped", { message: "Testcase skipped due to a previous testcase error" }, characterData(reason));
  }
  const reason = diagnostics.length > 0 ? "an error in the file" : "an interrupt";
  return element("skipped", { message: `Testcase skipped due to ${reason}` }, "");
}

function verdictElements(file: TestFileResult, run: TestRunResult): string[] {
  if (run.status === "pass") return [];
  if (run.status === "skip") return [skipped(file)];
  const errors = rendered(run.diagnostics.filter(({ severity }) => severity === "error"));
  if (run.status === "fail") return [element("failure", { message: failureMessage(run) }, errors)];
  return [element("error", { message: "Encountered an error" }, errors)];
}

function testCase(file: TestFileResult, run: TestRunResult): string {
  const { name, diagnostics, timing } = run;
  const time = timing && timing.milliseconds / 1000;
  const timestamp = timing && new Date(timing.began).toISOString().replace(/\.\d+/, "");
  const children = [
    ...verdictElements(file, run),
    ...systemError(diagnostics.filter(({ severity }) => severity === "warning")),
  ];
  return element("testcase", { name, classname: file.name, time, timestamp }, nested(children, 2));
}

function testSuite(file: TestFileResult): string {
  const { name, runs, diagnostics } = file;
  const counts = {
    tests: runs.length,
    skipped: countOf(runs, "skip"),
    failures: countOf(runs, "fail"),
    errors: countOf(runs, "error"),
  };
  return element(
    "testsuite",
    { name, ...counts },
    nested([...runs.map((run) => testCase(file, run)), ...systemError(diagnostics)], 1),
  );
}

/** A suite for each file, and a case for each run. */
export const junitReport = (files: readonly TestFileResult[]): string =>
  `<?xml version="1.0" encoding="UTF-8"?>${element("testsuites", {}, nested(files.map(testSuite), 0))}\n`;
