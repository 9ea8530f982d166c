import { diagnostic } from "./messages.js";
import { bytes, flag, integer, message, text } from "./protobuf.js";

// Some nested messages are declared as bytes here, so that they are decoded only when they are first needed.
export const namedEntry = message({ name: [1, text], encoded: [2, bytes] });

export const serverCapabilities = message({
  planDestroy: [1, flag],
  schemaOptional: [2, flag],
  moveResourceState: [3, flag],
  generateResourceConfig: [4, flag],
});

export const schemaResponse = message({
  provider: [1, bytes],
  managed: [2, namedEntry, "repeated"],
  data: [3, namedEntry, "repeated"],
  diagnostics: [4, diagnostic, "repeated"],
  providerMeta: [5, bytes],
  capabilities: [6, serverCapabilities],
  functions: [7, namedEntry, "repeated"],
  ephemeral: [8, namedEntry, "repeated"],
  lists: [9, namedEntry, "repeated"],
  stateStores: [10, namedEntry, "repeated"],
  actions: [11, namedEntry, "repeated"],
});

export const actionMessage = message({ schema: [1, bytes] });

export const identitiesResponse = message({
  identities: [1, namedEntry, "repeated"],
  diagnostics: [2, diagnostic, "repeated"],
});

export const versionedBlock = message({ version: [1, integer], block: [2, bytes] });

export const blockMessage = message({
  attributes: [2, bytes, "repeated"],
  blocks: [
    3,
    message({
      name: [1, text],
      block: [2, bytes],
      nesting: [3, integer],
      minimumItems: [4, integer],
      maximumItems: [5, integer],
    }),
    "repeated",
  ],
  description: [4, text],
  markdown: [5, flag],
  deprecated: [6, flag],
  deprecationMessage: [7, text],
  computed: [8, flag],
});

const attributeFields = {
  name: [1, text],
  type: [2, text],
  description: [3, text],
  required: [4, flag],
  optional: [5, flag],
  computed: [6, flag],
  sensitive: [7, flag],
  markdown: [8, flag],
  deprecated: [9, flag],
} as const;

export const attributeMessages = {
  5: message({ ...attributeFields, writeOnly: [10, flag], deprecationMessage: [11, text] }),
  6: message({
    ...attributeFields,
    nested: [10, message({ attributes: [1, bytes, "repeated"], nesting: [3, integer] })],
    writeOnly: [11, flag],
    deprecationMessage: [12, text],
  }),
};

export const identityMessage = message({
  version: [1, integer],
  attributes: [
    2,
    message({ name: [1, text], type: [2, text], requiredForImport: [3, flag], description: [5, text] }),
    "repeated",
  ],
});

export const parameterMessage = message({
  name: [1, text],
  type: [2, text],
  allowNull: [3, flag],
  allowUnknown: [4, flag],
  description: [5, text],
});

export const functionMessage = message({
  parameters: [1, parameterMessage, "repeated"],
  variadic: [2, parameterMessage],
  returns: [3, message({ type: [1, text] })],
  summary: [4, text],
  description: [5, text],
  deprecationMessage: [7, text],
});
