import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseArguments } from "../../src/cli/arguments.js";
import { planSettings, variableArguments } from "../../src/cli/options.js";
import { COMMANDS } from "../../src/cli/table/commands.js";
import { DiagnosticError } from "../../src/syntax/diagnostic.js";

const parse = (name, words) =>
  parseArguments(name, COMMANDS.get(name), typeof words === "string" ? words.split(" ") : words);

describe("flag syntax", () => {
  it.each(["-out=x", "--out=x", "-out x", "--out x", "-out=y -out=x"])("reads a value from %s", (words) => {
    expect(parse("plan", words).text("out")).toBe("x");
  });

  it.each([
    ["-json", "json", true],
    ["--json=true", "json", true],
    ["-json -json=false", "json", false],
    ["-json", "refresh", true],
    ["-refresh=false", "refresh", false],
    ["-refresh=0", "refresh", false],
  ])("reads %s so that %s is %s", (words, name, expected) => {
    expect(parse("plan", words).enabled(name)).toBe(expected);
  });

  it("takes a value and a later operand that start with a dash as they are", () => {
    expect(parse("plan", "-out -x").text("out")).toBe("-x");
    expect(parse("import", "a.b -5x=1").operands).toEqual(["a.b", "-5x=1"]);
    expect(parse("apply", "-- -json").operands).toEqual(["-json"]);
  });

  it("keeps -var and -var-file in their order", () => {
    expect(variableArguments(parse("plan", "-var a=b=c -var-file=f -var=d="))).toEqual([
      { kind: "value", text: "a=b=c" },
      { kind: "file", text: "f" },
      { kind: "value", text: "d=" },
    ]);
  });

  it.each([
    ["0", 0],
    ["250ms", 250],
    ["1.5s", 1500],
    ["1h2m3s", 3_723_000],
  ])("reads the duration %s", (text, expected) => {
    expect(parse("plan", `-lock-timeout=${text}`).milliseconds("lock-timeout")).toBe(expected);
  });

  it("leaves the values of -var and -backend-config out of the recorded words", () => {
    expect(parse("init", "-var a=secret -backend-config=secret.hcl -upgrade").withoutSecrets()).toEqual([
      "-var=a=...",
      "-backend-config=...",
      "-upgrade",
    ]);
  });
});

describe("mistakes", () => {
  it.each([
    ["a misspelt flag", () => parse("apply", "-auto-aprove"), /Did you mean "-auto-approve"/],
    ["an inherited name", () => parse("apply", "-constructor"), /Unknown option -constructor/],
    ["a flag that cairn lacks", () => parse("console", "-plan"), /does not support -plan/],
    ["a late -chdir", () => parse("plan", "-chdir=x"), /before the command/],
    ["-keep on a command that only reads", () => parse("output", "-keep=file"), /cairn refresh/],
    ["a missing value", () => parse("plan", "-out"), /Missing value for -out/],
    ["a bad switch", () => parse("plan", "-refresh=no"), /true or false/],
    ["a bad choice", () => parse("plan", "-keep=both"), /file or journal/],
    ["a bad duration", () => parse("plan", "-lock-timeout=5").milliseconds("lock-timeout"), /duration/],
    ["a bad count", () => parse("plan", "-parallelism=0").wholeNumber("parallelism", 1), /from 1 up or "auto"/],
    ["too few operands", () => parse("state mv", "a.b"), /Too few/],
    ["too many operands", () => parse("plan", "folder"), /Too many/],
    ["two modes", () => planSettings(parse("plan", "-destroy -refresh-only")), /not both/],
  ])("refuses %s", (_name, attempt, message) => {
    expect(attempt).toThrow(message);
  });

  it("answers any words with arguments or a diagnostic", () => {
    const word = fc.oneof(fc.string(), fc.constantFrom("-", "--", "-=", "--=", "-var", "-json=", "-__proto__=1"));
    fc.assert(
      fc.property(fc.constantFrom(...COMMANDS.keys()), fc.array(word), (name, words) => {
        try {
          expect(words).toEqual(expect.arrayContaining(parse(name, words).operands));
        } catch (caught) {
          expect(caught).toBeInstanceOf(DiagnosticError);
        }
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});
