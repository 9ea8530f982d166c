import { expect, test } from "vitest";
import { APPLY, RecordingFolder } from "./recording.js";

/** As Terraform 1.15.5 answers for a byte order mark and "Señor" in Latin-1. */
const ANSWERS = {
  "base64encode(v)": "77u/U2Xxb3I=",
  "md5(v)": "c13883b6c6ecc2060553329fc2a3e3ed",
  "urlencode(v)": "%EF%BB%BFSe%F1or",
  "jsonencode(v)": '"\ufeffSe\\ufffdor"',
  "length(v)": 6,
  "base64encode(upper(v))": "77u/U0Xvv71PUg==",
  "base64encode(substr(v, 1, 4))": "U2Xxbw==",
  'base64encode(replace(v, "o", "0"))': "77u/U2XxMHI=",
  'base64encode(replace(v, "/o/", "0"))': "77u/U2XxMHI=",
  "base64encode(strrev(v))": "cm/xZVPvu78=",
  'textencodebase64(v, "UTF-16LE")': "//5TAGUA/f9vAHIA",
  "can(yamlencode(v))": false,
};

test("functions see the bytes that a provider returned", async () => {
  const folder = await RecordingFolder.with(`data "rec_bytes" "d" { hex = "efbbbf5365f16f72" }
    output "answers" { value = [for v in [data.rec_bytes.d.value] : [${Object.keys(ANSWERS).join()}]][0] }`);
  await folder.succeed(APPLY);
  expect(JSON.parse(await folder.succeed("output -json answers"))).toEqual(Object.values(ANSWERS));
});
