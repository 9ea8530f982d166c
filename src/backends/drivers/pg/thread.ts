import { serveStore } from "../../remote/thread/serve.js";
import { connectPg } from "./store.js";

serveStore(connectPg);
