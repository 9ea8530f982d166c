import { Folder } from "../support/cli.js";

/** A folder with an ephemeral resource that opens, and then fails its postcondition with this message. */
export const withFailingToken = (message: string): Promise<Folder> =>
  new Folder({
    "main.tf": `ephemeral "sim_token" "key" {
      name = "key"
      lifecycle {
        postcondition {
          condition     = self.value == ""
          error_message = "${message}"
        }
      }
    }`,
  }).initialise();
