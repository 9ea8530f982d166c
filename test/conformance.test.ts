import { it } from "vitest";
import { expectCasesToPass, SAMPLE } from "./support/cases.js";

it.each(SAMPLE)("passes the conformance case %s", (file) => expectCasesToPass([file]));
