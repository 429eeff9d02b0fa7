// Creates and releases one session with each provider's own SDK.
// usage: node providers.mjs URL KEY, with the create bodies by provider as JSON in BODIES
import Browserbase from "@browserbasehq/sdk";
import { Hyperbrowser } from "@hyperbrowser/sdk";
import Kernel from "@onkernel/sdk";
import Anchor from "anchorbrowser";
import { BrowserUse } from "browser-use-sdk/v4";
import Steel from "steel-sdk";

const [root, apiKey] = process.argv.slice(2);
const bodies = JSON.parse(process.env.BODIES ?? "");

const browserbase = new Browserbase({ apiKey, baseURL: `${root}browserbase` }).sessions;
await browserbase.update((await browserbase.create(bodies.browserbase)).id, { status: "REQUEST_RELEASE" });

const kernel = new Kernel({ apiKey, baseURL: `${root}kernel` }).browsers;
await kernel.deleteByID((await kernel.create(bodies.kernel)).session_id);

const steel = new Steel({ steelAPIKey: apiKey, baseURL: `${root}steel` }).sessions;
await steel.release((await steel.create(bodies.steel)).id);

const hyperbrowser = new Hyperbrowser({ apiKey, baseUrl: `${root}hyperbrowser` }).sessions;
await hyperbrowser.stop((await hyperbrowser.create(bodies.hyperbrowser)).id);

const browserUse = new BrowserUse({ apiKey, baseUrl: `${root}browser-use` }).browsers;
await browserUse.stop((await browserUse.create(bodies["browser-use"])).id);

const anchor = new Anchor({ apiKey, baseURL: `${root}anchor` }).sessions;
await anchor.delete((await anchor.create(bodies.anchor)).data?.id ?? "");
