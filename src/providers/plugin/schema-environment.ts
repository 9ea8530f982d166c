import type { Environment } from "../../system/environment.js";

/** What a CI system, a shell or a terminal says of itself, and what is meant for the engine. */
const SURROUNDINGS =
  /^(?:ACTIONS|AGENT|ATLANTIS|BITBUCKET|BUILD|BUILDKITE|CI|CIRCLE|CODEBUILD|DRONE|GIT|GITHUB|GITLAB|JENKINS|JOB|RUN|RUNNER|SSH|SYSTEM|TERM|TF_CLI_ARGS|TF_VAR|TMUX|TRAVIS|XDG)_|^(?:_|COLUMNS|HOSTNAME|JOURNAL_STREAM|LINES|OLDPWD|PWD|SHLVL|TEMP|TMP|TMPDIR|TMUX|WINDOWID)$/;
const ID_OR_CREDENTIAL = /(?:^|_)(?:CREDENTIALS?|EXPIRATION|ID|KEY|NUMBER|PASSWORD|PID|SECRET|SHA|TOKEN)(?:_|$)/;

/**
 * The environment as far as a schema may depend on it. Some values are new in every job or shell, and are no switches.
 * Of those it counts only whether they are set, which is what makes a required argument optional.
 */
export function schemaEnvironment(environment: Environment): string {
  const entries = Object.entries(environment).flatMap(([name, value]) => {
    if (value === undefined) return [];
    return [JSON.stringify([name, SURROUNDINGS.test(name) || ID_OR_CREDENTIAL.test(name) ? value !== "" : value])];
  });
  return entries.sort().join();
}
