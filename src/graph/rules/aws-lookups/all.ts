export const AWS_LOOKUPS: readonly string[] = [];
