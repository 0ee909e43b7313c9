// Checks each page, wide and narrow, light and dark. Usage: node report.mjs SCREENSHOTS PAGE...
import assert from "node:assert/strict";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/**
 * Runs in the page.
 * @returns {string[]} what a reader would find wrong
 */
function flaws() {
  /** @type {string[]} */
  const found = [];
  /** @type {(outer: DOMRect, inner: DOMRect) => boolean} */
  const holds = (a, b) => a.left <= b.left + 1 && b.right <= a.right + 1 && a.top <= b.top + 1 && b.bottom <= a.bottom + 1;
  /** @type {(a: DOMRect, b: DOMRect) => boolean} */
  const meet = (a, b) => a.left + 1 < b.right && b.left + 1 < a.right && a.top + 1 < b.bottom && b.top + 1 < a.bottom;
  if (document.documentElement.scrollWidth > innerWidth) found.push("the page scrolls sideways");
  for (const link of document.querySelectorAll("a")) {
    if (!document.getElementById(decodeURIComponent(link.hash.slice(1)))) found.push(`${link.hash} leads nowhere`);
  }
  for (const rule of document.querySelectorAll(".rule")) {
    const diagram = rule.querySelector("svg");
    if (!diagram?.querySelector(".culprit")) found.push(`${rule.id} has no diagram with a culprit`);
    const areas = [...rule.querySelectorAll(".object rect, .link text")].map((part) => part.getBoundingClientRect());
    if (areas.some((area, at) => areas.slice(at + 1).some((other) => meet(area, other)))) found.push(`${rule.id} has an overlap`);
    if (!areas.every((area) => holds(diagram.getBoundingClientRect(), area))) found.push(`${rule.id} is cut off`);
    for (const text of rule.querySelectorAll(".object text")) {
      const box = text.parentElement.querySelector("rect").getBoundingClientRect();
      if (!holds(box, text.getBoundingClientRect())) found.push(`"${text.textContent}" leaves its box`);
    }
  }
  return found;
}

const [screenshots, ...files] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
let rules = 0;
for (const file of files) {
  const backgrounds = new Set();
  for (const [colorScheme, width] of [["light", 1100], ["dark", 390]]) {
    const page = await browser.newPage({ colorScheme, viewport: { width, height: 800 }, offline: true });
    const address = pathToFileURL(file).href;
    page.on("request", (request) => assert.equal(request.url(), address, "the page needs another file"));
    await page.goto(address);
    assert.deepEqual(await page.evaluate(flaws), [], file);
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    await page.screenshot({ path: path.join(screenshots, `${path.parse(file).name}-${colorScheme}.png`), fullPage: true });
    for (const rule of await page.locator(".rule").all()) {
      assert.equal(await rule.locator("pre").isVisible(), false, "OCL is shown unasked");
      await rule.locator("summary").click();
      assert.match(await rule.locator("pre").innerText(), /^context /);
      rules += 1;
    }
    await page.close();
  }
  assert.equal(backgrounds.size, 2, "the dark theme is no different");
}
await browser.close();
assert.ok(rules > 0, "no page has a rule");
console.log(`report: ${files.length} pages with ${rules / 2} rules pass`);
