import { randomUUID } from "node:crypto";

const START = '{"version":4,"serial":0,"resources":[],"lineage":';

/** Fills a row that exists only so that its id can be locked. Terraform reads it as an empty state, and cairn as none. */
export const newPlaceholder = (): string => `${START}"${randomUUID()}"}`;

/** A condition on a row of the table of states. */
export const IS_PLACEHOLDER = `(substr(coalesce(states.data, ''), 1, ${START.length}) = '${START}')`;
