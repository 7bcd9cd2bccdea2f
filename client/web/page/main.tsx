import { render } from "preact";
import { connectPage } from "./connect.ts";

const client = await connectPage();
const { sessions } = await client.call("session/list", {});
render(
  <main>
    <h1>Hearth</h1>
    <p>{sessions.length} sessions</p>
  </main>,
  document.body,
);
