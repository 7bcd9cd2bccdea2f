import { parentPort } from "node:worker_threads";
import { type Scan, scanBlock, takeBlocks } from "./blocks.ts";

parentPort?.on("message", (scan: Scan) => {
  for (const block of takeBlocks(scan)) scanBlock(scan, block);
});
