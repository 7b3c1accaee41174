// @ts-check
import { onPage } from "../../webpage/browsertest/browser.mjs";

onPage("a picture is taken", "demo", { width: 1120, height: 1400 }, async (page) => {
  await page.screenshot({ path: "demo.png" });
});
