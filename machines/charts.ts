import type { EventFromLogic, StateValueFrom } from "xstate";
import { actionChart } from "./action.js";
import { dataChart } from "./data.js";
import { ephemeralChart } from "./ephemeral.js";
import { objectChart } from "./object.js";
import { providerChart } from "./provider.js";
import type { Tag } from "./tags.js";
import { valueChart } from "./value.js";

/** Each run records this. Raise it when a recorded sequence of events would no longer replay. */
export const CHART_VERSION = 1;

export const CHARTS = {
  object: objectChart,
  data: dataChart,
  ephemeral: ephemeralChart,
  provider: providerChart,
  value: valueChart,
  action: actionChart,
} as const;

export type ChartName = keyof typeof CHARTS;

/** Whether a chart is that of an operation, whose node lasts from its plan to its outcome. Others last for one walk. */
export const OUTLIVES_WALK: Readonly<Record<ChartName, boolean>> = {
  object: true,
  data: true,
  ephemeral: false,
  provider: false,
  value: false,
  action: true,
};

/** The names of the events that a chart takes; by default, that any chart takes. */
export type TransitionName<Chart extends ChartName = ChartName> = {
  [Name in ChartName]: EventFromLogic<(typeof CHARTS)[Name]>["type"];
}[Chart];

/** The states of a chart; by default, of any chart. */
export type NodeState<Chart extends ChartName = ChartName> = {
  [Name in ChartName]: StateValueFrom<(typeof CHARTS)[Name]>;
}[Chart];

const TAGS = new Map<string, readonly string[]>(
  Object.values(CHARTS).flatMap(({ states }) => Object.values(states).map(({ key, tags }) => [key, tags] as const)),
);

/** A state's name has the same tags in every chart, so a reader need not know the node's chart. */
export const hasTag = (state: string | undefined, tag: Tag): boolean => TAGS.get(state ?? "")?.includes(tag) ?? false;
