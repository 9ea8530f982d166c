// `npm run test:slow`
import { suite } from "./support/vitest-settings.js";

export default suite({ include: ["test/**/*.slow.test.ts"], testTimeout: 900_000 });
