import { serveStore } from "../../remote/thread/serve.js";
import { connectS3 } from "./store.js";

serveStore(connectS3);
