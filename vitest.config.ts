// `npm test`
import { suite } from "./test/support/vitest-settings.js";

export default suite({ include: ["test/**/*.test.ts"], exclude: ["test/services/**", "test/**/*.slow.test.ts"] });
