import { keyedMembers } from "../../providers/shape.js";
import { encodeJson } from "../../values/json.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import { isEmpty } from "./likeness.js";
import { digestOf } from "./search.js";

/** The settings with which providers commonly say where they work. Any other may be a credential, which changes often. */
const PLACE_SETTINGS =
  /^(?:account_id|address|(?:api_|base_)?url|config_context|database|endpoint|host|hostname|namespace|organization|owner|project|region|server|subscription_id|tenant_id)$/;

/** A digest of where a provider's settings point it. The same name in another place is another object. */
export function placeOf(settings: Value): string | undefined {
  const given = keyedMembers(settings).filter(
    ([name, it]) => PLACE_SETTINGS.test(String(name)) && isWhollyKnown(it) && !isEmpty(it),
  );
  return given.length > 0 ? digestOf(JSON.stringify(given.map(([name, it]) => [name, encodeJson(it)]))) : undefined;
}
